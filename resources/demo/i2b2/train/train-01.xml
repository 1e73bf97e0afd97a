<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2021-03-02
Discharge date: 2021-03-08

History of present illness:
68M ex-smoker with longstanding COPD, brought in with confusion and SpO2 84% on room air. Chest X-ray on the day of admission showed right lower lobe consolidation. He had finished a five-day course of amoxicillin on 26 February without benefit. His cough began three days before the first dose and has still not cleared. Blood cultures, drawn in the ED an hour before the film, grew pneumococcus.

Hospital course:
Treated for bacteremic pneumonia with IV ceftriaxone and prednisone, first doses given together on the evening of admission and last doses together on the morning of 7 March. He needed BiPAP for hypercapnia from the night of 2 March until 5 March. A brief run of atrial fibrillation on 4 March reverted within two hours. Echocardiography on 6 March showed preserved LV function and no vegetation. Renal function remained normal and mentation returned to baseline.

Discharge plan:
Home on room air. Start oral levofloxacin tomorrow for five days. Chest X-ray again in six weeks to confirm resolution. Inhaler technique reviewed.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2021-03-02" />
<TIMEX3 id="discharge" start="44" end="54" text="2021-03-08" />
<EVENT id="copd" start="116" end="120" text="COPD" />
<EVENT id="cxr1" start="174" end="185" text="Chest X-ray" />
<EVENT id="amoxicillin" start="286" end="297" text="amoxicillin" />
<EVENT id="cough" start="334" end="339" text="cough" />
<EVENT id="cultures" start="406" end="420" text="Blood cultures" />
<EVENT id="ceftriaxone" start="541" end="552" text="ceftriaxone" />
<EVENT id="prednisone" start="557" end="567" text="prednisone" />
<EVENT id="bipap" start="685" end="690" text="BiPAP" />
<EVENT id="af" start="763" end="782" text="atrial fibrillation" />
<TIMEX3 id="march4" start="786" end="793" text="4 March" />
<EVENT id="echo" start="821" end="837" text="Echocardiography" />
<EVENT id="levofloxacin" start="1010" end="1022" text="levofloxacin" />
<EVENT id="cxr2" start="1047" end="1058" text="Chest X-ray" />
<TLINK id="TL0" fromID="admission" fromText="2021-03-02" toID="cxr1" toText="Chest X-ray" type="OVERLAP" />
<TLINK id="TL1" fromID="admission" fromText="2021-03-02" toID="cultures" toText="Blood cultures" type="OVERLAP" />
<TLINK id="TL2" fromID="cxr1" fromText="Chest X-ray" toID="cultures" toText="Blood cultures" type="AFTER" />
<TLINK id="TL3" fromID="admission" fromText="2021-03-02" toID="amoxicillin" toText="amoxicillin" type="AFTER" />
<TLINK id="TL4" fromID="cxr1" fromText="Chest X-ray" toID="amoxicillin" toText="amoxicillin" type="AFTER" />
<TLINK id="TL5" fromID="amoxicillin" fromText="amoxicillin" toID="cough" toText="cough" type="OVERLAP" />
<TLINK id="TL6" fromID="admission" fromText="2021-03-02" toID="cough" toText="cough" type="OVERLAP" />
<TLINK id="TL7" fromID="ceftriaxone" fromText="ceftriaxone" toID="prednisone" toText="prednisone" type="OVERLAP" />
<TLINK id="TL8" fromID="bipap" fromText="BiPAP" toID="af" toText="atrial fibrillation" type="OVERLAP" />
<TLINK id="TL9" fromID="af" fromText="atrial fibrillation" toID="march4" toText="4 March" type="OVERLAP" />
<TLINK id="TL10" fromID="bipap" fromText="BiPAP" toID="march4" toText="4 March" type="OVERLAP" />
<TLINK id="TL11" fromID="af" fromText="atrial fibrillation" toID="echo" toText="Echocardiography" type="BEFORE" />
<TLINK id="TL12" fromID="bipap" fromText="BiPAP" toID="echo" toText="Echocardiography" type="BEFORE" />
<TLINK id="TL13" fromID="discharge" fromText="2021-03-08" toID="levofloxacin" toText="levofloxacin" type="BEFORE" />
<TLINK id="TL14" fromID="levofloxacin" fromText="levofloxacin" toID="cxr2" toText="Chest X-ray" type="BEFORE" />
<TLINK id="TL15" fromID="cxr1" fromText="Chest X-ray" toID="cxr2" toText="Chest X-ray" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2021-03-02" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2021-03-08" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
