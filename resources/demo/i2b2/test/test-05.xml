<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2019-10-05
Discharge date: 2019-10-08

History of present illness:
7-year-old boy with asthma since age three, brought in with wheeze that began on 4 October and cleared on 7 October. SpO2 was 88% on room air and he spoke in single words. A head cold had come and gone in the last week of September. His mother reports that his fluticasone, prescribed in January, ran out in August and was not refilled. One previous hospitalization in 2017, never intubated. Immunizations up to date.

Hospital course:
Continuous albuterol and high-flow oxygen were started together at 14:00 on the day of admission and stopped together at 20:00 the next day. A twenty-minute magnesium infusion was added at 16:00 on the first afternoon. A chest radiograph taken that morning had shown hyperinflation without consolidation. He received two doses of dexamethasone. On 7 October the family attended inhaler teaching and were given a written action plan. He slept through the final night without desaturation.

Discharge plan:
Restart the controller inhaler twice daily with a spacer. Spirometry in six weeks. Pediatrician visit in three days. May return to school next week.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2019-10-05" />
<TIMEX3 id="discharge" start="44" end="54" text="2019-10-08" />
<EVENT id="asthma" start="104" end="110" text="asthma" />
<EVENT id="wheeze" start="144" end="150" text="wheeze" />
<EVENT id="cold" start="258" end="267" text="head cold" />
<EVENT id="fluticasone" start="345" end="356" text="fluticasone" />
<EVENT id="hospitalization" start="434" end="449" text="hospitalization" />
<EVENT id="albuterol" start="520" end="540" text="Continuous albuterol" />
<EVENT id="oxygen" start="545" end="561" text="high-flow oxygen" />
<EVENT id="magnesium" start="677" end="695" text="magnesium infusion" />
<EVENT id="cxr" start="741" end="757" text="chest radiograph" />
<TIMEX3 id="oct7" start="868" end="877" text="7 October" />
<EVENT id="teaching" start="898" end="914" text="inhaler teaching" />
<EVENT id="spirometry" start="1083" end="1093" text="Spirometry" />
<EVENT id="visit" start="1108" end="1126" text="Pediatrician visit" />
<TLINK id="TL0" fromID="admission" fromText="2019-10-05" toID="wheeze" toText="wheeze" type="OVERLAP" />
<TLINK id="TL1" fromID="wheeze" fromText="wheeze" toID="cold" toText="head cold" type="AFTER" />
<TLINK id="TL2" fromID="admission" fromText="2019-10-05" toID="cold" toText="head cold" type="AFTER" />
<TLINK id="TL3" fromID="admission" fromText="2019-10-05" toID="asthma" toText="asthma" type="OVERLAP" />
<TLINK id="TL4" fromID="asthma" fromText="asthma" toID="hospitalization" toText="hospitalization" type="OVERLAP" />
<TLINK id="TL5" fromID="albuterol" fromText="Continuous albuterol" toID="oxygen" toText="high-flow oxygen" type="OVERLAP" />
<TLINK id="TL6" fromID="albuterol" fromText="Continuous albuterol" toID="magnesium" toText="magnesium infusion" type="OVERLAP" />
<TLINK id="TL7" fromID="oxygen" fromText="high-flow oxygen" toID="magnesium" toText="magnesium infusion" type="OVERLAP" />
<TLINK id="TL8" fromID="magnesium" fromText="magnesium infusion" toID="cxr" toText="chest radiograph" type="AFTER" />
<TLINK id="TL9" fromID="oct7" fromText="7 October" toID="teaching" toText="inhaler teaching" type="OVERLAP" />
<TLINK id="TL10" fromID="cxr" fromText="chest radiograph" toID="teaching" toText="inhaler teaching" type="BEFORE" />
<TLINK id="TL11" fromID="magnesium" fromText="magnesium infusion" toID="teaching" toText="inhaler teaching" type="BEFORE" />
<TLINK id="TL12" fromID="fluticasone" fromText="fluticasone" toID="albuterol" toText="Continuous albuterol" type="BEFORE" />
<TLINK id="TL13" fromID="discharge" fromText="2019-10-08" toID="visit" toText="Pediatrician visit" type="BEFORE" />
<TLINK id="TL14" fromID="discharge" fromText="2019-10-08" toID="spirometry" toText="Spirometry" type="BEFORE" />
<TLINK id="TL15" fromID="spirometry" fromText="Spirometry" toID="visit" toText="Pediatrician visit" type="AFTER" />
<SECTIME id="S0" start="17" end="27" text="2019-10-05" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2019-10-08" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
