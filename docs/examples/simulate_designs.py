"""Writes the simulated studies of the pages on centres, covariates, repeats and comparisons."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd


def crossed(**levels):
    return pd.DataFrame(product(*levels.values()), columns=list(levels))


def numbered(prefix, count):
    return [f"{prefix}{number:02}" for number in range(1, count + 1)]


def effect(rng, study, columns, sd):
    """A normal draw for each combination of `columns`."""
    codes = study.groupby(columns.split()).ngroup().to_numpy()
    return rng.normal(0, sd, codes.max() + 1)[codes]


def echo(rng):
    """Ejection fraction (%) at 6 sites. Patient and reader labels restart at each site."""
    study = crossed(site=list("ABCDEF"), patient=numbered("P", 20), reader=numbered("R", 3))
    study["ejection_fraction"] = rng.normal(52, 3.2, len(study))
    for columns, sd in (("site", 4), ("site patient", 7.5), ("site reader", 1.8)):
        study["ejection_fraction"] += effect(rng, study, columns, sd)
    return study[rng.random(len(study)) > 0.1]


def assay(rng):
    """Ferritin (ug/L) in 25 shared samples, in duplicate at 6 labs. Errors are proportional."""
    study = crossed(sample=numbered("S", 25), lab=numbered("L", 6), run=[1, 2])
    logs = rng.normal(4.6, 0.04, len(study))
    for columns, sd in (("sample", 0.7), ("lab", 0.08), ("sample lab", 0.04)):
        logs += effect(rng, study, columns, sd)
    return study.assign(ferritin=np.exp(logs))[rng.random(len(study)) > 0.05]


def eyes(rng):
    """Retinal nerve fibre layer thickness (um) in the eyes of 45 people, by 4 graders."""
    study = crossed(person=numbered("P", 45), eye=["left", "right"], grader=numbered("G", 4))
    study["thickness"] = rng.normal(95, 2.5, len(study))
    for columns, sd in (("person", 9), ("person eye", 4), ("grader", 1)):
        study["thickness"] += effect(rng, study, columns, sd)
    return study[rng.random(len(study)) > 0.2]


def kidneys(rng):
    """Kidney length (mm) in 70 children, by 5 sonographers on either of two scanners."""
    study = crossed(child=numbered("C", 70), sonographer=numbered("S", 5))
    study["age"] = np.repeat(rng.uniform(0.5, 15, 70), 5)
    study["sex"] = np.repeat(rng.choice(["female", "male"], 70), 5)
    study["scanner"] = rng.choice(["cart", "portable"], len(study))
    length = 45 + 14 * np.sqrt(study["age"]) + (study["sex"] == "male")
    length += rng.normal(0, 2.8, len(study)) - 2.5 * (study["scanner"] == "portable")
    study["length"] = (
        length + effect(rng, study, "child", 5) + effect(rng, study, "sonographer", 1.3)
    )
    study.loc[study["child"].isin(["C11", "C48"]), "age"] = np.nan
    return study[rng.random(len(study)) > 0.35]


def knees(rng):
    """Knee flexion (degrees) in 30 patients: 4 therapists, 2 visits, 2 trials, one typing slip."""
    study = crossed(
        patient=numbered("P", 30), therapist=numbered("T", 4), visit=[1, 2], trial=[1, 2]
    )
    study["flexion"] = rng.normal(110, 2, len(study))
    sds = {"patient": 12, "therapist": 2, "patient therapist": 2.2, "patient visit": 2.5}
    for columns, sd in (sds | {"patient therapist visit": 1.5}).items():
        study["flexion"] += effect(rng, study, columns, sd)
    study = study[rng.random(len(study)) > 0.08].reset_index(drop=True)
    study.loc[200, "flexion"] += 20
    return study


def training(rng):
    """Cobb angle (degrees) on 40 radiographs, by 5 readers before and after training."""
    study = crossed(phase=["before", "after"], film=numbered("F", 40), reader=numbered("R", 5))
    error = effect(rng, study, "reader", 2.5) + rng.normal(0, 5, len(study))
    error *= np.where(study["phase"] == "before", 1, 0.65)
    study["angle"] = 35 + effect(rng, study, "film", 9) + error
    return study[rng.random(len(study)) > 0.05]


def twins(rng):
    """Systolic pressure (mmHg) in 90 fraternal and 70 identical pairs of twins."""
    study = crossed(pair=range(1, 161), twin=[1, 2])
    study["zygosity"] = np.where(study["pair"] <= 90, "fraternal", "identical")
    shared = np.where(study["pair"] <= 90, 0.35, 0.65)
    own = rng.normal(0, 13, len(study))
    common = effect(rng, study, "pair", 13)
    return study.assign(systolic=124 + shared**0.5 * common + (1 - shared) ** 0.5 * own)


for seed, simulate in enumerate([echo, assay, eyes, kidneys, knees, training, twins]):
    study = simulate(np.random.default_rng(seed)).round(1)
    study.to_csv(Path(__file__).with_name(f"{simulate.__name__}.csv"), index=False)
