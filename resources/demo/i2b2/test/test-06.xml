<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Admission date: 2024-01-08
Discharge date: 2024-01-29

History of present illness:
66F with recurrent major depression, admitted voluntarily with psychomotor slowing and poor oral intake. The current depressive episode began in October and remitted in the final week of her stay. A trial of sertraline from early November to mid-December brought no benefit. Her bereavement counseling had ended in August. Thyroid testing on the day of admission was normal, as was a brain MRI done on 20 December. No psychosis or substance use.

Hospital course:
She consented to a course of ECT, given from 12 to 26 January. A single headache on 17 January settled within hours. The anesthetic assessment on 10 January had found no contraindication. Close observation and food charting were begun together on the evening of admission and discontinued together on 19 January, when she was finishing her meals. Mood and self-care improved steadily, with only mild forgetfulness. She denied suicidal thoughts throughout and regained 2 kg.

Discharge plan:
Home with her sister, on venlafaxine. Psychiatry clinic in two weeks; the community nurse will make a home visit in two days. Crisis plan provided.
]]></TEXT>
<TAGS>
<TIMEX3 id="admission" start="17" end="27" text="2024-01-08" />
<TIMEX3 id="discharge" start="44" end="54" text="2024-01-29" />
<EVENT id="episode" start="201" end="219" text="depressive episode" />
<EVENT id="sertraline" start="292" end="302" text="sertraline" />
<EVENT id="counseling" start="363" end="385" text="bereavement counseling" />
<EVENT id="thyroid" start="407" end="422" text="Thyroid testing" />
<EVENT id="mri" start="468" end="477" text="brain MRI" />
<TIMEX3 id="dec20" start="486" end="497" text="20 December" />
<EVENT id="ect" start="567" end="580" text="course of ECT" />
<EVENT id="headache" start="620" end="628" text="headache" />
<TIMEX3 id="jan17" start="632" end="642" text="17 January" />
<EVENT id="assessment" start="669" end="690" text="anesthetic assessment" />
<EVENT id="observation" start="736" end="753" text="Close observation" />
<EVENT id="charting" start="758" end="771" text="food charting" />
<EVENT id="clinic" start="1077" end="1094" text="Psychiatry clinic" />
<EVENT id="visit" start="1141" end="1151" text="home visit" />
<TLINK id="TL0" fromID="episode" fromText="depressive episode" toID="sertraline" toText="sertraline" type="OVERLAP" />
<TLINK id="TL1" fromID="sertraline" fromText="sertraline" toID="counseling" toText="bereavement counseling" type="AFTER" />
<TLINK id="TL2" fromID="episode" fromText="depressive episode" toID="counseling" toText="bereavement counseling" type="AFTER" />
<TLINK id="TL3" fromID="admission" fromText="2024-01-08" toID="thyroid" toText="Thyroid testing" type="OVERLAP" />
<TLINK id="TL4" fromID="thyroid" fromText="Thyroid testing" toID="mri" toText="brain MRI" type="AFTER" />
<TLINK id="TL5" fromID="mri" fromText="brain MRI" toID="dec20" toText="20 December" type="OVERLAP" />
<TLINK id="TL6" fromID="ect" fromText="course of ECT" toID="headache" toText="headache" type="OVERLAP" />
<TLINK id="TL7" fromID="headache" fromText="headache" toID="jan17" toText="17 January" type="OVERLAP" />
<TLINK id="TL8" fromID="ect" fromText="course of ECT" toID="jan17" toText="17 January" type="OVERLAP" />
<TLINK id="TL9" fromID="assessment" fromText="anesthetic assessment" toID="observation" toText="Close observation" type="OVERLAP" />
<TLINK id="TL10" fromID="assessment" fromText="anesthetic assessment" toID="charting" toText="food charting" type="OVERLAP" />
<TLINK id="TL11" fromID="observation" fromText="Close observation" toID="charting" toText="food charting" type="OVERLAP" />
<TLINK id="TL12" fromID="sertraline" fromText="sertraline" toID="ect" toText="course of ECT" type="BEFORE" />
<TLINK id="TL13" fromID="mri" fromText="brain MRI" toID="ect" toText="course of ECT" type="BEFORE" />
<TLINK id="TL14" fromID="sertraline" fromText="sertraline" toID="mri" toText="brain MRI" type="BEFORE" />
<TLINK id="TL15" fromID="discharge" fromText="2024-01-29" toID="clinic" toText="Psychiatry clinic" type="BEFORE" />
<SECTIME id="S0" start="17" end="27" text="2024-01-08" type="ADMISSION" />
<SECTIME id="S1" start="44" end="54" text="2024-01-29" type="DISCHARGE" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
