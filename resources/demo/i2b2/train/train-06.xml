<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2022-10-03
Discharge date: 2022-10-08

History of present illness:
83F with osteoporosis, diagnosed in 2012, admitted with a displaced left femoral neck fracture seen on a pelvic radiograph on the day of admission. Her fall had occurred on the evening of 2 October, when she tripped on a rug; a neighbor found her the next morning. She took alendronate from 2013 to 2018. No head strike or loss of consciousness. Previously independent at home.

Hospital course:
Cemented hemiarthroplasty was performed on the morning of 4 October. Propofol sedation and nasal oxygen, given alongside a spinal anesthetic, were started together before the incision and stopped together once the wound was dressed. A one-unit transfusion was given on 6 October for Hb 7.4 g/dL. Delirium had developed on 5 October and cleared on 7 October with reorientation and reduced opioids. She was transferring with one assistant and a walker by the end of the stay. The wound remained dry.

Discharge plan:
To a rehabilitation unit, weight bearing as tolerated. Continue enoxaparin for four weeks. Staple removal in ten days, then a zoledronate infusion in six weeks.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2022-10-03" />
<TIMEX3 id="discharge" start="44" end="54" text="2022-10-08" />
<EVENT id="osteoporosis" start="93" end="105" text="osteoporosis" />
<EVENT id="xray" start="189" end="206" text="pelvic radiograph" />
<EVENT id="fall" start="236" end="240" text="fall" />
<TIMEX3 id="oct2" start="272" end="281" text="2 October" />
<EVENT id="alendronate" start="358" end="369" text="alendronate" />
<EVENT id="surgery" start="489" end="505" text="hemiarthroplasty" />
<TIMEX3 id="oct4" start="538" end="547" text="4 October" />
<EVENT id="sedation" start="549" end="566" text="Propofol sedation" />
<EVENT id="oxygen" start="571" end="583" text="nasal oxygen" />
<EVENT id="transfusion" start="724" end="735" text="transfusion" />
<EVENT id="delirium" start="776" end="784" text="Delirium" />
<EVENT id="staples" start="1086" end="1100" text="Staple removal" />
<EVENT id="zoledronate" start="1121" end="1141" text="zoledronate infusion" />
<TLINK id="TL0" fromID="admission" fromText="2022-10-03" toID="xray" toText="pelvic radiograph" type="OVERLAP" />
<TLINK id="TL1" fromID="xray" fromText="pelvic radiograph" toID="fall" toText="fall" type="AFTER" />
<TLINK id="TL2" fromID="admission" fromText="2022-10-03" toID="fall" toText="fall" type="AFTER" />
<TLINK id="TL3" fromID="fall" fromText="fall" toID="oct2" toText="2 October" type="OVERLAP" />
<TLINK id="TL4" fromID="osteoporosis" fromText="osteoporosis" toID="alendronate" toText="alendronate" type="OVERLAP" />
<TLINK id="TL5" fromID="xray" fromText="pelvic radiograph" toID="oct2" toText="2 October" type="AFTER" />
<TLINK id="TL6" fromID="surgery" fromText="hemiarthroplasty" toID="oct4" toText="4 October" type="OVERLAP" />
<TLINK id="TL7" fromID="oct4" fromText="4 October" toID="sedation" toText="Propofol sedation" type="OVERLAP" />
<TLINK id="TL8" fromID="oct4" fromText="4 October" toID="oxygen" toText="nasal oxygen" type="OVERLAP" />
<TLINK id="TL9" fromID="sedation" fromText="Propofol sedation" toID="oxygen" toText="nasal oxygen" type="OVERLAP" />
<TLINK id="TL10" fromID="transfusion" fromText="transfusion" toID="delirium" toText="Delirium" type="OVERLAP" />
<TLINK id="TL11" fromID="surgery" fromText="hemiarthroplasty" toID="transfusion" toText="transfusion" type="BEFORE" />
<TLINK id="TL12" fromID="surgery" fromText="hemiarthroplasty" toID="delirium" toText="Delirium" type="BEFORE" />
<TLINK id="TL13" fromID="staples" fromText="Staple removal" toID="zoledronate" toText="zoledronate infusion" type="BEFORE" />
<TLINK id="TL14" fromID="alendronate" fromText="alendronate" toID="zoledronate" toText="zoledronate infusion" type="BEFORE" />
<TLINK id="TL15" fromID="discharge" fromText="2022-10-08" toID="staples" toText="Staple removal" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2022-10-03" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2022-10-08" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
