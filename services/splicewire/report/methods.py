"""The methods of the network, in words, from the options that were used."""

from splicewire.model.network import Network
from splicewire.options.network import COUNTED_NODES
from splicewire.report.references import FRIEDMAN, PAPASAIKAS, WANG
from splicewire.report.results import Step
from splicewire.report.words import listed


def network_methods(step: Step[Network]) -> tuple[str, list[str]]:
    """The paragraph, and the works that it cites."""
    options, summary = step.options, step.summary
    paper = summary["preset"] == "paper"
    sentences = [
        f"A network of splicing events and candidate regulators was inferred from {summary['samples']:,} samples "
        f"with splicewire {step.record['version']} (seed {options['seed']}), "
        f"{'by' if paper else 'extending'} the method of Papasaikas et al. (2015).",
        *(_paper(step) if paper else _default(step)),
    ]
    return " ".join(filter(None, sentences)), [PAPASAIKAS, FRIEDMAN, *([] if paper else [WANG])]


def _kept(step: Step[Network]) -> str:
    summary = step.summary
    return (
        f"This left {summary['events']:,} of {summary['events_given']:,} events and {summary['regulators']:,} "
        f"regulators. Events of one gene that correlated above {step.options['cluster_correlation']:g} were "
        "represented by one of them."
    )


def _penalties(step: Step[Network]) -> str:
    penalties = step.summary["penalties"]
    return f"{penalties['regulator']:g} between regulators and events and {penalties['other']:g} elsewhere"


def _paper(step: Step[Network]) -> list[str]:
    options = step.options
    return [
        f"Profiles were kept if at most {options['max_missing']:.0%} of their values were missing and their "
        f"coefficient of variation exceeded {options['min_cv']:g}.",
        _kept(step),
        f"Missing values were imputed from the {options['neighbours']} nearest profiles, and profiles were scaled.",
        f"The graphical lasso (Friedman et al. 2008) was fitted with penalties of {_penalties(step)}.",
        _priors(step),
    ]


def _default(step: Step[Network]) -> list[str]:
    options, summary = step.options, step.summary
    noisy = any("read sampling" in dropped["reason"] for dropped in summary["dropped"])
    given = [name for name in ("regulator", "other") if options[f"{name}_penalty"] is not None]
    null = (
        f"{options['permutations']:,} permutations of the samples, so that at most "
        f"{options['chance_share'] * 100:g}% of the edges were expected by chance, and no kind of edge "
        f"exceeded {options['edges_per_node']:g} per node or {options['edges_per_node'] * COUNTED_NODES:,.0f} in all"
    )
    if not summary["penalties"]:
        fit = f"No penalty of the graphical lasso (Friedman et al. 2008) could be chosen from {null}; no edge was kept."
    else:
        choice = [
            f"They were chosen from {null}.",
            f"The {'first' if given == ['regulator'] else 'second'} was given, and the other chosen from {null}.",
            f"Both were given; chance edges were estimated from {options['permutations']:,} permutations.",
        ][len(given)]
        fit = f"The graphical lasso (Friedman et al. 2008) was fitted with penalties of {_penalties(step)}. {choice}"
    return [
        f"Profiles were kept if at most {options['max_missing']:.0%} of their values were missing and their standard "
        f"deviation exceeded {options['min_spread']:g} (PSI) or {options['min_expression_spread']:g} (log2 expression)"
        f"{', and events only if they varied more than read sampling explains' if noisy else ''}.",
        _kept(step),
        f"The effects of {listed(summary['adjusted_for'], 50)} were regressed out."
        if summary["adjusted_for"]
        else "",
        "Log-odds of PSI and log2 expression were winsorised.",
        f"Samples were whitened for their dependence by {listed(summary['dependence'])}."
        if summary["dependence"]
        else "",
        fit,
        f"The stability of an edge is its share of {summary['resamples']} bootstrap fits."
        if summary["resamples"]
        else "",
        "Each event was attributed to regulators by sum-of-single-effects regression (Wang et al. 2020).",
        _priors(step),
    ]


def _priors(step: Step[Network]) -> str:
    files = [source["file"] for role, source in step.record["inputs"].items() if role.startswith("priors")]
    return f"Pairs listed in {listed(files)} were favoured by their prior weights." if files else ""
