<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2020-02-10
Discharge date: 2020-02-14

History of present illness:
31F, G2P1, admitted at 36 weeks of pregnancy with BP 172/112 and proteinuria. Her headache and blurred vision had come on together on the evening of 9 February, and both lifted at the same moment on the morning of 12 February. Blood pressure was normal at a prenatal visit on 27 January. The anatomy scan at 20 weeks was unremarkable. Her first child was born vaginally at term.

Hospital course:
Preeclampsia with severe features was diagnosed. She underwent cesarean delivery on the morning of 11 February for breech presentation, with a vigorous infant weighing 2,540 g. Transient uterine atony arose and was corrected with oxytocin before the abdomen was closed. A magnesium infusion had been started on the evening of admission and continued until 24 hours after delivery. A single labetalol bolus was given an hour before the magnesium began. Platelets and transaminases stayed within normal limits, and there were no seizures.

Discharge plan:
Home with the baby on extended-release nifedipine. Blood pressure check in three days and postpartum review in six weeks. Warning symptoms discussed.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2020-02-10" />
<TIMEX3 id="discharge" start="44" end="54" text="2020-02-14" />
<EVENT id="pregnancy" start="119" end="128" text="pregnancy" />
<EVENT id="headache" start="166" end="174" text="headache" />
<EVENT id="vision" start="179" end="193" text="blurred vision" />
<EVENT id="visit" start="342" end="356" text="prenatal visit" />
<TIMEX3 id="jan27" start="360" end="370" text="27 January" />
<EVENT id="scan" start="376" end="388" text="anatomy scan" />
<EVENT id="cesarean" start="544" end="561" text="cesarean delivery" />
<TIMEX3 id="feb11" start="580" end="591" text="11 February" />
<EVENT id="atony" start="668" end="681" text="uterine atony" />
<EVENT id="magnesium" start="753" end="771" text="magnesium infusion" />
<EVENT id="labetalol" start="871" end="886" text="labetalol bolus" />
<EVENT id="check" start="1086" end="1106" text="Blood pressure check" />
<EVENT id="review" start="1125" end="1142" text="postpartum review" />
<TLINK id="TL0" fromID="headache" fromText="headache" toID="vision" toText="blurred vision" type="OVERLAP" />
<TLINK id="TL1" fromID="headache" fromText="headache" toID="visit" toText="prenatal visit" type="AFTER" />
<TLINK id="TL2" fromID="vision" fromText="blurred vision" toID="visit" toText="prenatal visit" type="AFTER" />
<TLINK id="TL3" fromID="visit" fromText="prenatal visit" toID="jan27" toText="27 January" type="OVERLAP" />
<TLINK id="TL4" fromID="visit" fromText="prenatal visit" toID="scan" toText="anatomy scan" type="AFTER" />
<TLINK id="TL5" fromID="pregnancy" fromText="pregnancy" toID="scan" toText="anatomy scan" type="OVERLAP" />
<TLINK id="TL6" fromID="pregnancy" fromText="pregnancy" toID="visit" toText="prenatal visit" type="OVERLAP" />
<TLINK id="TL7" fromID="cesarean" fromText="cesarean delivery" toID="atony" toText="uterine atony" type="OVERLAP" />
<TLINK id="TL8" fromID="cesarean" fromText="cesarean delivery" toID="magnesium" toText="magnesium infusion" type="OVERLAP" />
<TLINK id="TL9" fromID="atony" fromText="uterine atony" toID="magnesium" toText="magnesium infusion" type="OVERLAP" />
<TLINK id="TL10" fromID="magnesium" fromText="magnesium infusion" toID="labetalol" toText="labetalol bolus" type="AFTER" />
<TLINK id="TL11" fromID="cesarean" fromText="cesarean delivery" toID="feb11" toText="11 February" type="OVERLAP" />
<TLINK id="TL12" fromID="admission" fromText="2020-02-10" toID="cesarean" toText="cesarean delivery" type="BEFORE" />
<TLINK id="TL13" fromID="check" fromText="Blood pressure check" toID="review" toText="postpartum review" type="BEFORE" />
<TLINK id="TL14" fromID="discharge" fromText="2020-02-14" toID="check" toText="Blood pressure check" type="BEFORE" />
<TLINK id="TL15" fromID="discharge" fromText="2020-02-14" toID="review" toText="postpartum review" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2020-02-10" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2020-02-14" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
