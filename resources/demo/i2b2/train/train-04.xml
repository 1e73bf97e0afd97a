<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2019-11-20
Discharge date: 2019-11-26

History of present illness:
76F with sudden right arm weakness and aphasia, both of witnessed onset at 09:15 on the day of admission and both clearing at the same moment at noon the next day. She has had permanent atrial fibrillation since 2015. Her warfarin, begun in 2016, was stopped in 2018 after a fall that August; the last dose was taken a week after she fell. NIHSS 9 on arrival, glucose normal.

Hospital course:
She received alteplase over one hour from 10:30 on the day of admission. Head CT twenty minutes earlier had excluded hemorrhage. Head CT was repeated on the afternoon of 21 November and showed a small left frontal infarct without bleeding. Carotid ultrasound on 22 November found no significant stenosis. She passed a bedside swallow screen and was independent with a cane by the end of the stay. The mechanism was judged cardioembolic.

Discharge plan:
Home with her daughter. Start lifelong apixaban in two days; bleeding risk discussed. Stroke clinic in six weeks. No driving for one month.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2019-11-20" />
<TIMEX3 id="discharge" start="44" end="54" text="2019-11-26" />
<EVENT id="weakness" start="110" end="118" text="weakness" />
<EVENT id="aphasia" start="123" end="130" text="aphasia" />
<EVENT id="af" start="270" end="289" text="atrial fibrillation" />
<EVENT id="warfarin" start="306" end="314" text="warfarin" />
<EVENT id="fall" start="359" end="363" text="fall" />
<EVENT id="alteplase" start="491" end="500" text="alteplase" />
<EVENT id="ct1" start="551" end="558" text="Head CT" />
<EVENT id="ct2" start="607" end="614" text="Head CT" />
<TIMEX3 id="nov21" start="648" end="659" text="21 November" />
<EVENT id="carotid" start="718" end="736" text="Carotid ultrasound" />
<EVENT id="apixaban" start="971" end="979" text="apixaban" />
<EVENT id="clinic" start="1018" end="1031" text="Stroke clinic" />
<TLINK id="TL0" fromID="weakness" fromText="weakness" toID="aphasia" toText="aphasia" type="OVERLAP" />
<TLINK id="TL1" fromID="weakness" fromText="weakness" toID="af" toText="atrial fibrillation" type="OVERLAP" />
<TLINK id="TL2" fromID="aphasia" fromText="aphasia" toID="af" toText="atrial fibrillation" type="OVERLAP" />
<TLINK id="TL3" fromID="af" fromText="atrial fibrillation" toID="warfarin" toText="warfarin" type="OVERLAP" />
<TLINK id="TL4" fromID="warfarin" fromText="warfarin" toID="fall" toText="fall" type="OVERLAP" />
<TLINK id="TL5" fromID="af" fromText="atrial fibrillation" toID="fall" toText="fall" type="OVERLAP" />
<TLINK id="TL6" fromID="admission" fromText="2019-11-20" toID="fall" toText="fall" type="AFTER" />
<TLINK id="TL7" fromID="admission" fromText="2019-11-20" toID="alteplase" toText="alteplase" type="OVERLAP" />
<TLINK id="TL8" fromID="alteplase" fromText="alteplase" toID="ct1" toText="Head CT" type="AFTER" />
<TLINK id="TL9" fromID="ct1" fromText="Head CT" toID="ct2" toText="Head CT" type="BEFORE" />
<TLINK id="TL10" fromID="alteplase" fromText="alteplase" toID="ct2" toText="Head CT" type="BEFORE" />
<TLINK id="TL11" fromID="ct2" fromText="Head CT" toID="nov21" toText="21 November" type="OVERLAP" />
<TLINK id="TL12" fromID="nov21" fromText="21 November" toID="carotid" toText="Carotid ultrasound" type="BEFORE" />
<TLINK id="TL13" fromID="ct2" fromText="Head CT" toID="carotid" toText="Carotid ultrasound" type="BEFORE" />
<TLINK id="TL14" fromID="discharge" fromText="2019-11-26" toID="carotid" toText="Carotid ultrasound" type="AFTER" />
<TLINK id="TL15" fromID="discharge" fromText="2019-11-26" toID="clinic" toText="Stroke clinic" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2019-11-20" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2019-11-26" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
