<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2023-04-17
Discharge date: 2023-04-22

History of present illness:
54F receiving adjuvant chemotherapy for breast cancer, presenting with fever that began on the evening of 16 April and settled on 19 April. Neutrophils were 0.2 on arrival. Her second docetaxel infusion and cryotherapy to the hands had run over exactly the same hour on 7 April. She underwent lumpectomy in February, following a core biopsy in January. No cough, dysuria or line tenderness.

Hospital course:
Cefepime was given for febrile neutropenia from noon on the day of admission until 21 April. Blood cultures, drawn thirty minutes before the first dose, remained sterile. Chest CT on 18 April showed no infiltrate. Painful oral mucositis, present since 13 April, finally healed on 20 April with mouthwashes. Neutrophils recovered to 1.8 by the end of the stay, and she was eating and drinking well. No source of infection was identified.

Discharge plan:
No further antibiotics. The third chemotherapy cycle is deferred to 5 May and will be given with growth factor support. Oncology review on 28 April. Call the hotline for any temperature above 38 °C.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2023-04-17" />
<TIMEX3 id="discharge" start="44" end="54" text="2023-04-22" />
<EVENT id="fever" start="155" end="160" text="fever" />
<EVENT id="docetaxel" start="268" end="286" text="docetaxel infusion" />
<EVENT id="cryotherapy" start="291" end="302" text="cryotherapy" />
<TIMEX3 id="april7" start="354" end="361" text="7 April" />
<EVENT id="lumpectomy" start="377" end="387" text="lumpectomy" />
<EVENT id="biopsy" start="413" end="424" text="core biopsy" />
<EVENT id="cefepime" start="493" end="501" text="Cefepime" />
<EVENT id="cultures" start="586" end="600" text="Blood cultures" />
<EVENT id="ct" start="664" end="672" text="Chest CT" />
<TIMEX3 id="april18" start="676" end="684" text="18 April" />
<EVENT id="mucositis" start="720" end="729" text="mucositis" />
<EVENT id="cycle" start="981" end="999" text="chemotherapy cycle" />
<EVENT id="review" start="1067" end="1082" text="Oncology review" />
<TLINK id="TL0" fromID="docetaxel" fromText="docetaxel infusion" toID="cryotherapy" toText="cryotherapy" type="OVERLAP" />
<TLINK id="TL1" fromID="docetaxel" fromText="docetaxel infusion" toID="april7" toText="7 April" type="OVERLAP" />
<TLINK id="TL2" fromID="cryotherapy" fromText="cryotherapy" toID="april7" toText="7 April" type="OVERLAP" />
<TLINK id="TL3" fromID="lumpectomy" fromText="lumpectomy" toID="biopsy" toText="core biopsy" type="AFTER" />
<TLINK id="TL4" fromID="fever" fromText="fever" toID="docetaxel" toText="docetaxel infusion" type="AFTER" />
<TLINK id="TL5" fromID="admission" fromText="2023-04-17" toID="cultures" toText="Blood cultures" type="OVERLAP" />
<TLINK id="TL6" fromID="cefepime" fromText="Cefepime" toID="cultures" toText="Blood cultures" type="AFTER" />
<TLINK id="TL7" fromID="cefepime" fromText="Cefepime" toID="ct" toText="Chest CT" type="OVERLAP" />
<TLINK id="TL8" fromID="cefepime" fromText="Cefepime" toID="april18" toText="18 April" type="OVERLAP" />
<TLINK id="TL9" fromID="ct" fromText="Chest CT" toID="april18" toText="18 April" type="OVERLAP" />
<TLINK id="TL10" fromID="cultures" fromText="Blood cultures" toID="ct" toText="Chest CT" type="BEFORE" />
<TLINK id="TL11" fromID="biopsy" fromText="core biopsy" toID="cefepime" toText="Cefepime" type="BEFORE" />
<TLINK id="TL12" fromID="lumpectomy" fromText="lumpectomy" toID="cefepime" toText="Cefepime" type="BEFORE" />
<TLINK id="TL13" fromID="fever" fromText="fever" toID="mucositis" toText="mucositis" type="OVERLAP" />
<TLINK id="TL14" fromID="discharge" fromText="2023-04-22" toID="cycle" toText="chemotherapy cycle" type="BEFORE" />
<TLINK id="TL15" fromID="docetaxel" fromText="docetaxel infusion" toID="cycle" toText="chemotherapy cycle" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2023-04-17" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2023-04-22" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
