<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2020-09-14
Discharge date: 2020-09-18

History of present illness:
59F with type 2 diabetes of ten years' standing, presenting with crushing chest pain and diaphoresis. Both came on together at 06:00 on the day of admission and ceased together the moment the artery was opened that morning. The ECG at 07:10 showed inferior ST elevation. Paramedics had given a single dose of aspirin at 06:40. A stress test in 2018 was negative. No prior cardiac admissions.

Hospital course:
Taken for primary PCI, 07:45 to 08:50, with one drug-eluting stent to the RCA. Two minutes of complete heart block midway through the procedure responded to atropine. Echocardiography on 16 September showed an EF of 48% with inferior hypokinesis. A small wrist hematoma had appeared the day before the scan and resolved the day after it. She was walking the ward without symptoms by the end of her stay. Creatinine stayed at baseline.

Discharge plan:
Dual antiplatelet therapy for twelve months, high-intensity statin and beta blocker. Eight weeks of cardiac rehabilitation will begin next month. Before that, clinic review in one week.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2020-09-14" />
<TIMEX3 id="discharge" start="44" end="54" text="2020-09-18" />
<EVENT id="diabetes" start="100" end="108" text="diabetes" />
<EVENT id="pain" start="158" end="168" text="chest pain" />
<EVENT id="diaphoresis" start="173" end="184" text="diaphoresis" />
<EVENT id="ecg" start="312" end="315" text="ECG" />
<EVENT id="aspirin" start="393" end="400" text="aspirin" />
<EVENT id="stress" start="413" end="424" text="stress test" />
<EVENT id="pci" start="504" end="515" text="primary PCI" />
<EVENT id="block" start="588" end="608" text="complete heart block" />
<EVENT id="echo" start="661" end="677" text="Echocardiography" />
<TIMEX3 id="sept16" start="681" end="693" text="16 September" />
<EVENT id="hematoma" start="755" end="763" text="hematoma" />
<EVENT id="rehab" start="1046" end="1068" text="cardiac rehabilitation" />
<EVENT id="clinic" start="1105" end="1118" text="clinic review" />
<TLINK id="TL0" fromID="pain" fromText="chest pain" toID="diaphoresis" toText="diaphoresis" type="OVERLAP" />
<TLINK id="TL1" fromID="pain" fromText="chest pain" toID="ecg" toText="ECG" type="OVERLAP" />
<TLINK id="TL2" fromID="diaphoresis" fromText="diaphoresis" toID="ecg" toText="ECG" type="OVERLAP" />
<TLINK id="TL3" fromID="ecg" fromText="ECG" toID="aspirin" toText="aspirin" type="AFTER" />
<TLINK id="TL4" fromID="ecg" fromText="ECG" toID="stress" toText="stress test" type="AFTER" />
<TLINK id="TL5" fromID="admission" fromText="2020-09-14" toID="diabetes" toText="diabetes" type="OVERLAP" />
<TLINK id="TL6" fromID="admission" fromText="2020-09-14" toID="pci" toText="primary PCI" type="OVERLAP" />
<TLINK id="TL7" fromID="pci" fromText="primary PCI" toID="block" toText="complete heart block" type="OVERLAP" />
<TLINK id="TL8" fromID="echo" fromText="Echocardiography" toID="sept16" toText="16 September" type="OVERLAP" />
<TLINK id="TL9" fromID="echo" fromText="Echocardiography" toID="hematoma" toText="hematoma" type="OVERLAP" />
<TLINK id="TL10" fromID="sept16" fromText="16 September" toID="hematoma" toText="hematoma" type="OVERLAP" />
<TLINK id="TL11" fromID="pci" fromText="primary PCI" toID="echo" toText="Echocardiography" type="BEFORE" />
<TLINK id="TL12" fromID="block" fromText="complete heart block" toID="echo" toText="Echocardiography" type="BEFORE" />
<TLINK id="TL13" fromID="rehab" fromText="cardiac rehabilitation" toID="clinic" toText="clinic review" type="AFTER" />
<TLINK id="TL14" fromID="discharge" fromText="2020-09-18" toID="rehab" toText="cardiac rehabilitation" type="BEFORE" />
<TLINK id="TL15" fromID="discharge" fromText="2020-09-18" toID="clinic" toText="clinic review" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2020-09-14" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2020-09-18" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
