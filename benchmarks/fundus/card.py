"""The model card that the Evidence page shows."""

CARD = {
    "Intended use": (
        "Supporting a clinician's decision to refer for glaucoma, from a colour fundus photograph or a crop "
        "round the disc, for research and evaluation. It does not diagnose glaucoma and cannot rule it out."
    ),
    "Model": (
        "A MobileNetV3-small finds the disc and a MobileNetV3-large outlines disc and cup, averaged over "
        "four views. Both start from timm's ImageNet weights. The outliner also learnt from cups labelled by "
        "a larger model (DINOv2-small), midway between two sets' ways of drawing them. The paper's "
        "superpixels can draw the outlines instead, at the disc that the network found."
    ),
    "Training data": (
        "Seven in eight of 884 photographs; the rest were held out. Disc and cup: Drishti-GS (Sivaswamy et "
        "al., ISBI 2014; Aravind Eye Hospital), 50; REFUGE (Orlando et al., Med Image Anal 2020), 321 crops; "
        "GitHub huz-rabbanii/Glaucoma-Detection, 100, drawn by persons unknown. Disc only: PaddleSeg's "
        "optic_disc_seg, probably from PALM, 304; DRIONS-DB, 109. Which eye was labelled by a rule on the "
        "anatomy, not by people. The sets record no age, ancestry or patient, so one patient's two eyes may "
        "lie on both sides of a split."
    ),
    "Development data": (
        "The test rows of Drishti-GS and optic_disc_seg; PAPILA (Kovalyk et al., Sci Data 2022); GAMMA (Wu "
        "et al., Med Image Anal 2023); ACRIMA (FISABIO Oftalmología Médica). No weight or threshold was "
        "fitted on them."
    ),
    "Terms": (
        "The weights are for research and evaluation only. By a third-party catalogue, Drishti-GS is free to "
        "use with citation, REFUGE is for research and education, GAMMA for research, and PAPILA is GPL-3.0. "
        "No terms were found for the other sets."
    ),
    "Intervals": (
        "The 90% interval is for the CDR an expert would draw, and widens where the network is unsure of the "
        "cup. It was fitted on held-out photographs and held-out cameras. Clinics draw cups up to 0.1 apart, "
        "and on PAPILA, whose experts draw them small, the interval covers fewer than 90%. It is wide, so "
        "most screening results are borderline. Compare some readings with your own before relying on a line."
    ),
    "Known failures": (
        "On PAPILA, cups are read about 0.1 too large. No expert drew a cup in a tilted myopic disc for "
        "training, and severe atrophy can hide the disc. Swollen discs, drusen, colobomas, children, "
        "phone adapters and ultra-wide or scanning-laser images are untested. A mirrored photograph reads as "
        "the other eye. Haemorrhages and nerve-fibre defects are not looked for. Greyscale is refused."
    ),
}
