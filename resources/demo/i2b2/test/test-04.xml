<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2022-08-22
Discharge date: 2022-08-27

History of present illness:
47M with left flank pain from 19 August until the day after admission, and rigors on arrival. CT on the morning of admission showed an obstructing 9 mm proximal ureteric stone with hydronephrosis. A urine dipstick at his family practice on 20 August had shown blood only. He has lifelong cystinuria and underwent ureteroscopy on the right side in 2017. Temperature 39.1 °C, lactate 3.4 mmol/L.

Hospital course:
Emergency cystoscopy on the afternoon of admission allowed stent insertion, with pus draining before the scope was removed. He became hypotensive that night. Norepinephrine and arterial monitoring were started together at 23:00 and stopped together at noon on 24 August. Renal ultrasound on 25 August showed a decompressed kidney. Ceftriaxone had been started an hour before he went to the operating room and continued until 26 August. Urine grew a sensitive E. coli. Creatinine fell from 2.3 to 1.0 mg/dL.

Discharge plan:
Complete seven days of oral ciprofloxacin and drink three liters daily. Left ureteroscopy with laser lithotripsy is booked in four weeks. The stent must not be left beyond three months.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2022-08-22" />
<TIMEX3 id="discharge" start="44" end="54" text="2022-08-27" />
<EVENT id="pain" start="98" end="108" text="flank pain" />
<EVENT id="ct" start="178" end="180" text="CT" />
<EVENT id="dipstick" start="283" end="297" text="urine dipstick" />
<TIMEX3 id="aug20" start="324" end="333" text="20 August" />
<EVENT id="cystinuria" start="372" end="382" text="cystinuria" />
<EVENT id="urs1" start="397" end="409" text="ureteroscopy" />
<EVENT id="cystoscopy" start="506" end="516" text="cystoscopy" />
<EVENT id="stent" start="555" end="570" text="stent insertion" />
<EVENT id="norepinephrine" start="654" end="668" text="Norepinephrine" />
<EVENT id="arterial" start="673" end="692" text="arterial monitoring" />
<EVENT id="ultrasound" start="767" end="783" text="Renal ultrasound" />
<EVENT id="ceftriaxone" start="827" end="838" text="Ceftriaxone" />
<EVENT id="urs2" start="1097" end="1109" text="ureteroscopy" />
<TLINK id="TL0" fromID="pain" fromText="flank pain" toID="ct" toText="CT" type="OVERLAP" />
<TLINK id="TL1" fromID="pain" fromText="flank pain" toID="dipstick" toText="urine dipstick" type="OVERLAP" />
<TLINK id="TL2" fromID="ct" fromText="CT" toID="dipstick" toText="urine dipstick" type="AFTER" />
<TLINK id="TL3" fromID="dipstick" fromText="urine dipstick" toID="aug20" toText="20 August" type="OVERLAP" />
<TLINK id="TL4" fromID="discharge" fromText="2022-08-27" toID="urs1" toText="ureteroscopy" type="AFTER" />
<TLINK id="TL5" fromID="admission" fromText="2022-08-22" toID="cystoscopy" toText="cystoscopy" type="OVERLAP" />
<TLINK id="TL6" fromID="cystoscopy" fromText="cystoscopy" toID="stent" toText="stent insertion" type="OVERLAP" />
<TLINK id="TL7" fromID="cystoscopy" fromText="cystoscopy" toID="ceftriaxone" toText="Ceftriaxone" type="OVERLAP" />
<TLINK id="TL8" fromID="stent" fromText="stent insertion" toID="ceftriaxone" toText="Ceftriaxone" type="OVERLAP" />
<TLINK id="TL9" fromID="norepinephrine" fromText="Norepinephrine" toID="arterial" toText="arterial monitoring" type="OVERLAP" />
<TLINK id="TL10" fromID="norepinephrine" fromText="Norepinephrine" toID="ultrasound" toText="Renal ultrasound" type="BEFORE" />
<TLINK id="TL11" fromID="arterial" fromText="arterial monitoring" toID="ultrasound" toText="Renal ultrasound" type="BEFORE" />
<TLINK id="TL12" fromID="discharge" fromText="2022-08-27" toID="ultrasound" toText="Renal ultrasound" type="AFTER" />
<TLINK id="TL13" fromID="urs1" fromText="ureteroscopy" toID="urs2" toText="ureteroscopy" type="BEFORE" />
<TLINK id="TL14" fromID="discharge" fromText="2022-08-27" toID="urs2" toText="ureteroscopy" type="BEFORE" />
<TLINK id="TL15" fromID="discharge" fromText="2022-08-27" toID="cystinuria" toText="cystinuria" type="OVERLAP" />
<SECTIME id="S0" start="17" end="27" text="2022-08-22" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2022-08-27" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
