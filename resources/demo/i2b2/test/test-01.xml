<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2021-06-07
Discharge date: 2021-06-11

History of present illness:
61M presenting with melena, first noticed on 5 June and last passed on 9 June. A blood count on the morning of admission showed Hb 6.8 g/dL. He had taken naproxen daily from 10 May to 3 June for a knee sprain sustained on 8 May that troubled him until 4 June. No alcohol excess, liver disease or anticoagulant use. BP 102/64, HR 108 on arrival.

Hospital course:
Endoscopy on 8 June showed a gastric ulcer with a visible vessel, and clipping achieved hemostasis before the scope was withdrawn. A two-unit transfusion had been given on the afternoon of admission. A pantoprazole infusion and telemetry were started together at noon on the day of admission and discontinued together on the evening of 10 June. Hb remained above 9 g/dL thereafter and he tolerated a normal diet. Gastric biopsies were positive for H. pylori.

Discharge plan:
Avoid all NSAIDs. Begin fourteen days of eradication therapy tomorrow. Endoscopy will be repeated in twelve weeks, with a breath test in eight weeks. Return at once for black stools or dizziness.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2021-06-07" />
<TIMEX3 id="discharge" start="44" end="54" text="2021-06-11" />
<EVENT id="melena" start="104" end="110" text="melena" />
<EVENT id="cbc" start="165" end="176" text="blood count" />
<EVENT id="naproxen" start="238" end="246" text="naproxen" />
<EVENT id="sprain" start="281" end="292" text="knee sprain" />
<EVENT id="egd1" start="447" end="456" text="Endoscopy" />
<TIMEX3 id="june8" start="460" end="466" text="8 June" />
<EVENT id="clipping" start="517" end="525" text="clipping" />
<EVENT id="transfusion" start="589" end="600" text="transfusion" />
<EVENT id="pantoprazole" start="649" end="670" text="pantoprazole infusion" />
<EVENT id="telemetry" start="675" end="684" text="telemetry" />
<EVENT id="eradication" start="964" end="983" text="eradication therapy" />
<EVENT id="egd2" start="994" end="1003" text="Endoscopy" />
<EVENT id="breath" start="1045" end="1056" text="breath test" />
<TLINK id="TL0" fromID="admission" fromText="2021-06-07" toID="melena" toText="melena" type="OVERLAP" />
<TLINK id="TL1" fromID="melena" fromText="melena" toID="cbc" toText="blood count" type="OVERLAP" />
<TLINK id="TL2" fromID="admission" fromText="2021-06-07" toID="cbc" toText="blood count" type="OVERLAP" />
<TLINK id="TL3" fromID="melena" fromText="melena" toID="naproxen" toText="naproxen" type="AFTER" />
<TLINK id="TL4" fromID="naproxen" fromText="naproxen" toID="sprain" toText="knee sprain" type="OVERLAP" />
<TLINK id="TL5" fromID="melena" fromText="melena" toID="sprain" toText="knee sprain" type="AFTER" />
<TLINK id="TL6" fromID="egd1" fromText="Endoscopy" toID="june8" toText="8 June" type="OVERLAP" />
<TLINK id="TL7" fromID="june8" fromText="8 June" toID="clipping" toText="clipping" type="OVERLAP" />
<TLINK id="TL8" fromID="egd1" fromText="Endoscopy" toID="clipping" toText="clipping" type="OVERLAP" />
<TLINK id="TL9" fromID="egd1" fromText="Endoscopy" toID="transfusion" toText="transfusion" type="AFTER" />
<TLINK id="TL10" fromID="cbc" fromText="blood count" toID="transfusion" toText="transfusion" type="BEFORE" />
<TLINK id="TL11" fromID="pantoprazole" fromText="pantoprazole infusion" toID="telemetry" toText="telemetry" type="OVERLAP" />
<TLINK id="TL12" fromID="egd1" fromText="Endoscopy" toID="egd2" toText="Endoscopy" type="BEFORE" />
<TLINK id="TL13" fromID="discharge" fromText="2021-06-11" toID="eradication" toText="eradication therapy" type="BEFORE" />
<TLINK id="TL14" fromID="eradication" fromText="eradication therapy" toID="breath" toText="breath test" type="BEFORE" />
<TLINK id="TL15" fromID="discharge" fromText="2021-06-11" toID="breath" toText="breath test" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2021-06-07" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2021-06-11" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
