"""Each command: its purpose, its examples, and the options that it adds to its call's."""

from collections.abc import Sequence
from functools import partial

import click

from reliability import options
from reliability.cli import running
from reliability.cli.declared import Sectioned, parameters
from reliability.cli.voice import command_name
from reliability.options import Option, Type
from reliability.options.calls import CALLS

_FORMAT = Option("format", Type.TEXT, "What to print.", "text", ("text", "json", "csv"))
_TABLE_OUTPUT = (
    _FORMAT,
    Option("output", Type.PATHS, "Also save to .xlsx, .csv or .json. Repeat for more."),
)
_OUTPUT = (
    _FORMAT,
    Option(
        "output",
        Type.PATHS,
        "Also save to .docx, .html, .xlsx, .csv or .json, or a figure to .png, .tiff, .pdf or "
        ".svg. Repeat for more.",
    ),
    Option("plot", Type.TEXT, "The kind of figure to save; the main one if not given."),
    *options.DOCUMENT,
)
_OF_MEASURES = {
    "label": "The measures' names in print, such as 'vol=Tumour volume,adc=ADC'.",
    "units": "Each measure's units, such as 'vol=mL,angle=degrees'; or one unit for all.",
}
_ALL_FORMS = Option("all_forms", Type.FLAG, "Show every coefficient.")
_SUMMARY = Option("summary", Type.FLAG, "Print the summary in words, not the tables.")
_SPSS = Option("spss", Type.FLAG, "Print tables laid out as SPSS MIXED does.")
_EXPORT = Option(
    "export_spss",
    Type.PATH,
    "Also write PATH.sav, PATH.sps, and the figures that SPSS should give.",
)
_PILOT_REPLICATES = Option("pilot_replicates", Type.FLAG, "The pilot has repeat ratings.")
_LAYOUT = (*options.TABLE, *options.DESIGN, *options.ADJUSTMENT)

_LONG = "--subject patient --rater reader --score"
_AND = " \\\n      "


def _command(
    call: str,
    purpose: str,
    *examples: str,
    runner: running.Runner = running.analyse,
    file: str | None = "FILE",
    declared: Sequence[Option] = (),
    pilot: Sequence[Option] = (),
    output: Sequence[Option] = _OUTPUT,
) -> click.Command:
    """A `pilot` makes the file optional. `declared` takes the place of the call's own options."""
    name, declared = command_name(call), declared or CALLS[call]
    columns = [o for o in declared if o in _LAYOUT or o.type in (Type.COLUMN, Type.COLUMNS)]
    reading = [o for o in declared if o in options.READING]
    sections = {
        "The data": parameters(columns),
        "The analysis": parameters(o for o in declared if o not in (*columns, *reading)),
        "The pilot's data": parameters(pilot),
        "Reading the file": parameters(options.READING if pilot else reading),
        "Output": parameters(output),
    }
    # The call answers these by naming the command that takes them.
    misplaced = parameters([options.BY, options.SCORES] * (call in ("icc", "icc_anova")))
    for parameter in misplaced:
        parameter.hidden = True  # type: ignore[attr-defined]
    files = [click.Argument(["data"], metavar=file, required=not pilot)] if file else []
    lines = "".join(f"\n  reliability {name} {example}" for example in examples)
    command = Sectioned(
        name,
        callback=partial(running.invoke, runner, call),
        params=[
            *files,
            *misplaced,
            *(parameter for section in sections.values() for parameter in section),
        ],
        short_help=purpose.partition("\n")[0],
        help=f"{purpose}\n\n\b\nExample{'s' * (len(examples) > 1)}:{lines}",
    )
    command.sections = sections
    return command


COMMANDS = [
    _command(
        "icc",
        "Intraclass correlations by REML, with any pattern of gaps.\n\n"
        "FILE is CSV, TSV, Excel, SPSS, Stata or SAS.",
        f"long.csv {_LONG} volume",
        "wide.xlsx --subject id --ratings Kim,Lee,Park --all-forms",
        "visits.sav --subject id --occasion visit --score systolic",
        f"trial.csv {_LONG} volume{_AND}--centre site --nested subject,rater --covariates age",
        f"scans.csv {_LONG} grade{_AND}--family ordinal --categories none,mild,severe",
        "marker.csv --subject sample --ratings all --transform log --censored-below 0.5",
        f'wide.sav --ratings Kim,Lee{_AND}--output paper.docx --label "lesion diameter" --units mm',
        runner=running.beside_spss,
        output=(*_OUTPUT, _ALL_FORMS, _SPSS, _EXPORT),
    ),
    _command(
        "reliability_table",
        "A paper's table: each measure's ICCs, SEM and MDC.",
        f'study.xlsx --subject ID --columns "{{measure}}_{{rater}}_{{occasion}}"{_AND}'
        '--units "volume=mL,diameter=mm" --output table2.docx',
        f"long.csv --subject ID --rater reader --scores volume,angle{_AND}"
        "--by site --output panel.png --plot bland-altman",
        output=[option.but(help=_OF_MEASURES.get(option.name, option.help)) for option in _OUTPUT],
    ),
    _command(
        "icc_anova",
        "ICCs by ANOVA on complete subjects, laid out as SPSS RELIABILITY does.\n\n"
        "The default is Two-Way Random, Absolute Agreement. Given only one of --model and --type, "
        "the other has SPSS's default: mixed, and consistency.",
        "wide.sav --ratings Kim,Lee,Park --model mixed --type absolute",
        f"long.csv {_LONG} volume{_AND}--model oneway --cin 90 --testval 0.7 --export-spss check",
        runner=running.beside_spss,
        output=(*_OUTPUT, _ALL_FORMS, _SUMMARY, _EXPORT),
    ),
    _command(
        "icc_many",
        "An ICC for each of many outcomes or groups.",
        f"features.csv --subject lesion --rater reader --scores all{_AND}"
        "--output iccs.xlsx --output iccs.png",
        f"trial.csv {_LONG} volume --by site",
        runner=running.icc_many,
    ),
    _command(
        "compare",
        "The difference between groups' ICCs or kappas, with its interval and test.",
        "twins.csv --by zygosity --subject pair --score height",
        f"training.csv --by phase --paired{_AND}{_LONG} angle",
        "biopsies.csv --by stain --paired --subject id --ratings A,B --measure kappa",
    ),
    _command(
        "cluster_icc",
        "The ICC and design effect of people within clinics or schools.",
        "trial.csv --cluster clinic --score systolic --factors arm",
        "survey.sav --cluster stratum,psu --score smoker --cluster-size 40 --size-cv 0.6",
    ),
    _command(
        "deattenuate",
        "Correct a regression coefficient for error in its exposure.\n\n"
        "FILE holds repeat measurements of the exposure. Give the outcome model's covariates.",
        f"repeats.csv --subject id --score sbp --covariates age{_AND}--estimate 0.02 --se 0.004",
        runner=running.deattenuate,
        declared=(*options.STUDY, options.TIME, *options.DEATTENUATE, options.CONFIDENCE_LEVEL),
    ),
    _command(
        "variance_components",
        "Any model with random intercepts, by REML.",
        "assay.csv --score result --random site,site:day",
        runner=running.beside_spss,
        output=(*_OUTPUT, _SPSS, _EXPORT),
    ),
    _command(
        "bland_altman",
        "Bias and limits of agreement of two methods.\n\nThe methods take the rater's part.",
        "flow.csv --ratings wright,mini --output plot.png",
        "glucose.csv --ratings meter,laboratory --percent --acceptable 15",
    ),
    _command(
        "concordance",
        "Lin's concordance correlation of two methods.\n\nName the reference method first.",
        "glucose.csv --subject sample --ratings laboratory,meter",
    ),
    _command(
        "deming",
        "Regression of a test method on a reference, with error in both.\n\n"
        "Name the reference method first.",
        "glucose.csv --subject sample --ratings laboratory,meter --error-ratio 0.25",
    ),
    _command(
        "passing_bablok",
        "Regression of a test method on a reference, resistant to outliers.\n\n"
        "Name the reference method first. It takes up to a million pairs.",
        "glucose.csv --subject sample --ratings laboratory,meter --output plot.png",
    ),
    _command(
        "categorical_agreement",
        "Percent agreement, the kappas, Gwet's AC1 and more, in one table.",
        "grades.csv --subject scan --ratings all",
        f"biopsies.csv {_LONG} grade{_AND}--cluster slide --weights linear",
        "cross_table.xlsx --counts",
    ),
    _command(
        "cohen_kappa",
        "Agreement of two raters on categories.",
        f"grades.csv --ratings Kim,Lee{_AND}--weights linear --categories low,mid,high",
    ),
    _command(
        "fleiss_kappa",
        "Agreement of any number of raters on categories.",
        f"grades.csv {_LONG} grade",
    ),
    _command(
        "krippendorff_alpha",
        "Agreement at any level of measurement, with gaps.",
        "grades.csv --subject id --ratings all --level ordinal",
    ),
    _command("kendall_w", "Concordance of several raters' rankings.", f"grades.csv {_LONG} grade"),
    _command(
        "rank_correlation",
        "Spearman's rho or Kendall's tau-b of two raters.",
        "grades.csv --ratings Kim,Lee --method kendall",
    ),
    _command(
        "cronbach_alpha",
        "Internal consistency of a sum of items.\n\nThe items take the rater's part.",
        "survey.sav --ratings q1,q2,q3,q4",
    ),
    _command(
        "fisher_icc",
        "Correlation within unordered pairs, such as twins.",
        "twins.csv --subject family --score height",
    ),
    _command(
        "subjects_needed",
        "Subjects to enrol, for a width, power or assurance.",
        "--icc 0.85 --raters 4 --width 0.2",
        "--icc 0.8 --raters 2 --minimum 0.6 --power 0.9 --dropout 0.1",
        file=None,
    ),
    _command(
        "raters_needed",
        "Raters to average, from an ICC or a pilot's lower limit.",
        "--icc 0.5 --target 0.8",
        "pilot.csv --subject id --ratings all --target 0.9",
        runner=running.raters_needed,
        file="[PILOT_FILE]",
        declared=[option.but(required=False) for option in CALLS["raters_needed"]],
        pilot=(*_LAYOUT, options.FORM, options.CONFIDENCE_LEVEL),
    ),
    _command(
        "spearman_brown",
        "The reliability of a mean of k ratings.",
        "--icc 0.5 --k 2,3,4",
        runner=running.spearman_brown,
        file=None,
        output=_TABLE_OUTPUT,
    ),
    _command(
        "simulate_design",
        "Interval width and power of any design, by simulation.",
        f"--subjects 40,60,80 --raters 8 --raters-per-subject 2{_AND}"
        "--variances subject=8,rater=0.5,residual=1.5 --gaps 0.1 --minimum 0.6",
        "pilot.csv --subject id --ratings all --subjects 60 --raters 6",
        runner=running.simulate_design,
        file="[PILOT_FILE]",
        pilot=[_PILOT_REPLICATES if option is options.REPLICATES else option for option in _LAYOUT],
    ),
    _command(
        "allocate_raters",
        "A balanced, connected table of who rates whom.",
        "--subjects 60 --raters Kim,Lee,Park,Choi --output plan.xlsx",
        runner=running.allocate_raters,
        file=None,
        output=_TABLE_OUTPUT,
    ),
]
