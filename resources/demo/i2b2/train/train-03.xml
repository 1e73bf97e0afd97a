<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2022-05-09
Discharge date: 2022-05-14

History of present illness:
24M with periumbilical abdominal pain migrating to the right iliac fossa. It began on 6 May and persisted until the second postoperative day. CT on the morning of admission showed perforated appendicitis. He had been sent home from an urgent care visit on 7 May with a diagnosis of gastroenteritis. Surgical history: tonsillectomy at age six. No regular medication or allergies.

Hospital course:
Laparoscopic appendectomy on the afternoon of admission found pus in the pelvis, and peritoneal lavage was performed before closure. IV piperacillin-tazobactam had been started two hours before surgery and ran until 13 May. Recovery was slowed by ileus from 10 to 12 May. Nasogastric suction and bowel rest were ordered at the same time on the evening of 10 May and lifted together on the morning of 12 May. By discharge he was afebrile, eating normally and passing stool, with clean port sites.

Discharge plan:
No heavy lifting for four weeks. Surgical follow-up in three weeks to discuss histology. The practice nurse will do a wound check in five days.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2022-05-09" />
<TIMEX3 id="discharge" start="44" end="54" text="2022-05-14" />
<EVENT id="pain" start="107" end="121" text="abdominal pain" />
<EVENT id="ct" start="226" end="228" text="CT" />
<EVENT id="visit" start="319" end="336" text="urgent care visit" />
<TIMEX3 id="may7" start="340" end="345" text="7 May" />
<EVENT id="tonsillectomy" start="401" end="414" text="tonsillectomy" />
<EVENT id="appendectomy" start="494" end="506" text="appendectomy" />
<EVENT id="lavage" start="566" end="583" text="peritoneal lavage" />
<EVENT id="piptazo" start="617" end="640" text="piperacillin-tazobactam" />
<EVENT id="ileus" start="728" end="733" text="ileus" />
<EVENT id="suction" start="753" end="772" text="Nasogastric suction" />
<EVENT id="rest" start="777" end="787" text="bowel rest" />
<EVENT id="followup" start="1027" end="1045" text="Surgical follow-up" />
<EVENT id="wound" start="1112" end="1123" text="wound check" />
<TLINK id="TL0" fromID="admission" fromText="2022-05-09" toID="ct" toText="CT" type="OVERLAP" />
<TLINK id="TL1" fromID="ct" fromText="CT" toID="visit" toText="urgent care visit" type="AFTER" />
<TLINK id="TL2" fromID="admission" fromText="2022-05-09" toID="visit" toText="urgent care visit" type="AFTER" />
<TLINK id="TL3" fromID="visit" fromText="urgent care visit" toID="may7" toText="7 May" type="OVERLAP" />
<TLINK id="TL4" fromID="pain" fromText="abdominal pain" toID="visit" toText="urgent care visit" type="OVERLAP" />
<TLINK id="TL5" fromID="pain" fromText="abdominal pain" toID="may7" toText="7 May" type="OVERLAP" />
<TLINK id="TL6" fromID="appendectomy" fromText="appendectomy" toID="lavage" toText="peritoneal lavage" type="OVERLAP" />
<TLINK id="TL7" fromID="appendectomy" fromText="appendectomy" toID="piptazo" toText="piperacillin-tazobactam" type="OVERLAP" />
<TLINK id="TL8" fromID="lavage" fromText="peritoneal lavage" toID="piptazo" toText="piperacillin-tazobactam" type="OVERLAP" />
<TLINK id="TL9" fromID="ct" fromText="CT" toID="appendectomy" toText="appendectomy" type="BEFORE" />
<TLINK id="TL10" fromID="suction" fromText="Nasogastric suction" toID="rest" toText="bowel rest" type="OVERLAP" />
<TLINK id="TL11" fromID="appendectomy" fromText="appendectomy" toID="suction" toText="Nasogastric suction" type="BEFORE" />
<TLINK id="TL12" fromID="appendectomy" fromText="appendectomy" toID="rest" toText="bowel rest" type="BEFORE" />
<TLINK id="TL13" fromID="followup" fromText="Surgical follow-up" toID="wound" toText="wound check" type="AFTER" />
<TLINK id="TL14" fromID="discharge" fromText="2022-05-14" toID="followup" toText="Surgical follow-up" type="BEFORE" />
<TLINK id="TL15" fromID="tonsillectomy" fromText="tonsillectomy" toID="ileus" toText="ileus" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2022-05-09" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2022-05-14" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
