<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2023-01-16
Discharge date: 2023-01-20

History of present illness:
19F with type 1 diabetes since age nine, presenting with drowsiness and deep, rapid breathing. A blood gas on the morning of admission showed pH 7.08 with ketones of 6.1 mmol/L. Vomiting had begun on 15 January and last occurred on 17 January. A pump failure lasted from the morning to the evening of 14 January, and she took no correction doses afterward. She had recovered from influenza in December.

Hospital course:
Diabetic ketoacidosis was treated with an insulin infusion and IV fluids, started together at noon on the day of admission and stopped together at noon on 18 January. Hypokalemia appeared on the morning of 17 January and was corrected by that evening. She attended a one-hour education session on sick-day rules on 19 January. Her ICU stay had run from an hour before the infusions began until six hours after they ended. No infection was found. HbA1c was 9.4%.

Discharge plan:
Resume the pump with new infusion sets and keep backup pens at home. Endocrine clinic in four weeks, with a nurse call in three days.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2023-01-16" />
<TIMEX3 id="discharge" start="44" end="54" text="2023-01-20" />
<EVENT id="diabetes" start="93" end="108" text="type 1 diabetes" />
<EVENT id="gas" start="181" end="190" text="blood gas" />
<EVENT id="vomiting" start="262" end="270" text="Vomiting" />
<EVENT id="failure" start="330" end="342" text="pump failure" />
<TIMEX3 id="jan14" start="385" end="395" text="14 January" />
<EVENT id="influenza" start="464" end="473" text="influenza" />
<EVENT id="insulin" start="547" end="563" text="insulin infusion" />
<EVENT id="fluids" start="568" end="577" text="IV fluids" />
<EVENT id="hypokalemia" start="672" end="683" text="Hypokalemia" />
<EVENT id="education" start="781" end="798" text="education session" />
<EVENT id="icu" start="836" end="844" text="ICU stay" />
<EVENT id="clinic" start="1053" end="1069" text="Endocrine clinic" />
<EVENT id="call" start="1092" end="1102" text="nurse call" />
<TLINK id="TL0" fromID="admission" fromText="2023-01-16" toID="gas" toText="blood gas" type="OVERLAP" />
<TLINK id="TL1" fromID="gas" fromText="blood gas" toID="vomiting" toText="Vomiting" type="OVERLAP" />
<TLINK id="TL2" fromID="admission" fromText="2023-01-16" toID="vomiting" toText="Vomiting" type="OVERLAP" />
<TLINK id="TL3" fromID="vomiting" fromText="Vomiting" toID="failure" toText="pump failure" type="AFTER" />
<TLINK id="TL4" fromID="failure" fromText="pump failure" toID="jan14" toText="14 January" type="OVERLAP" />
<TLINK id="TL5" fromID="gas" fromText="blood gas" toID="influenza" toText="influenza" type="AFTER" />
<TLINK id="TL6" fromID="insulin" fromText="insulin infusion" toID="fluids" toText="IV fluids" type="OVERLAP" />
<TLINK id="TL7" fromID="insulin" fromText="insulin infusion" toID="hypokalemia" toText="Hypokalemia" type="OVERLAP" />
<TLINK id="TL8" fromID="fluids" fromText="IV fluids" toID="hypokalemia" toText="Hypokalemia" type="OVERLAP" />
<TLINK id="TL9" fromID="insulin" fromText="insulin infusion" toID="icu" toText="ICU stay" type="OVERLAP" />
<TLINK id="TL10" fromID="education" fromText="education session" toID="icu" toText="ICU stay" type="AFTER" />
<TLINK id="TL11" fromID="hypokalemia" fromText="Hypokalemia" toID="education" toText="education session" type="BEFORE" />
<TLINK id="TL12" fromID="insulin" fromText="insulin infusion" toID="education" toText="education session" type="BEFORE" />
<TLINK id="TL13" fromID="failure" fromText="pump failure" toID="insulin" toText="insulin infusion" type="BEFORE" />
<TLINK id="TL14" fromID="discharge" fromText="2023-01-20" toID="clinic" toText="Endocrine clinic" type="BEFORE" />
<TLINK id="TL15" fromID="influenza" fromText="influenza" toID="call" toText="nurse call" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2023-01-16" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2023-01-20" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
