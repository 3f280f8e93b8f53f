#!/usr/bin/env nextflow
// From reads or tables to a splicing network and its report. See docs/pipeline.md, or run with --help.

include { MEASURE } from './modules/measure'
include { refuseToReplace ; removeStale ; resultFiles } from './modules/outdir'
include { commandLine ; folderStamp ; helpText ; readJson ; readSettings } from './modules/params'
include { CHECK_OPTIONS ; KEEP_QUANTIFICATION ; NETWORK ; REPORT ; SIMULATE } from './modules/steps'
include { SERVICE as GRAPH ; SERVICE as INFLUENCE ; SERVICE as TARGETS ; SERVICE as VALIDATE } from './modules/steps'

// Which steps the settings ask for.
def chooseSteps(settings) {
    def steps = [:]
    steps.quantify = settings.simulate || (settings.samples != null && settings.gtf != null && !settings.psi)
    steps.network = steps.quantify || settings.psi != null
    steps.targets = settings.targets != null ? settings.targets : settings.keySet().any { name -> name.startsWith('targets_') }
    steps.influence = settings.influence != null
    if (!steps.values().any() || (settings.psi && settings.expression == null)) {
        error('Give --samples and --gtf, or --psi and --expression. --help lists all params.')
    }
    if (settings.influence == 'modules' && !steps.network) {
        error('--influence modules needs a network, so give --samples and --gtf, or --psi and --expression.')
    }
    if (steps.influence && !steps.quantify && (settings.samples == null || settings.expression == null)) {
        error('--influence needs --expression, and --samples with a `time` column.')
    }
    if (!steps.influence && settings.keySet().any { name -> name.startsWith('influence_') }) {
        error('The --influence_ params need --influence genes or --influence modules.')
    }
    steps
}

def simulatedInputs(study) {
    def names = [samples: 'samples.csv', gtf: 'annotation.gtf', fasta: 'genome.fa', regulators: 'regulators.txt', gene_sets: 'gene_sets.gmt']
    def marksSamples = readJson(study.resolve('summary.json')).simulate.options.knockdown_samples
    (names + (marksSamples ? [:] : [knockdowns: 'knockdowns.tsv'])).collectEntries { param, name -> [param, study.resolve(name)] }
}

// The settings, with what quantification made in place of the tables that were not given.
def withMeasurements(settings, folder, sheet) {
    def expression = folder.resolve('expression.tsv')
    (expression.exists() ? [expression: expression] : [:]) + settings + [psi: [folder], samples: sheet]
}

def targetsLine(settings) {
    def fallbacks = [
        targets_splicing: settings.psi,
        targets_genome: settings.targets_motif || settings.targets_partner_motif ? settings.fasta : null,
    ]
    def chosen = fallbacks + settings
    commandLine('targets', chosen.targets_splicing ? chosen : chosen + [samples: null], [:])
}

workflow {
    if (params.help.toString().toBoolean()) {
        println(helpText())
        exit(0)
    }
    def given = readSettings(params)
    // A service without an address of its own is hosted by its task.
    given.server = ['embedded'] + (given.server ?: [])
    def steps = chooseSteps(given)
    def outdir = file(given.outdir, glob: false).normalize()
    def earlier = resultFiles(outdir)
    def remarks = []

    // Everything waits for this, so a mistyped setting starts no work.
    CHECK_OPTIONS(['count', 'quantify', 'network', 'graph', 'validate', 'targets', 'influence'].collect { command -> commandLine(command, given, [:])[0] })

    def settings = CHECK_OPTIONS.out.map { given }
    if (given.simulate) {
        settings = SIMULATE(settings.map { commandLine('simulate', given, [:]) }).map { study -> simulatedInputs(study) + given }
    }

    // Going on from the PSI in the result folder itself keeps that step there.
    def goesOn = 'quality.tsv' in earlier && given.psi && given.psi.any { path -> path == outdir || path == outdir.resolve('psi.tsv') }
    def quantified = KEEP_QUANTIFICATION(settings.filter { goesOn }.map { [outdir, folderStamp(outdir)] })
    if (steps.quantify) {
        MEASURE(settings)
        quantified = MEASURE.out.folder
        settings = settings.combine(quantified).combine(MEASURE.out.sheet).map { known, folder, sheet -> withMeasurements(known, folder, sheet) }
    }
    def expressed = settings.filter { known -> known.expression != null }

    NETWORK(expressed.filter { steps.network }.map { known -> commandLine('network', known, [:]) }, steps.quantify)
    settings
        .filter { known -> steps.network && known.expression == null }
        .map { 'A network needs expression: add `gene_counts` to the sheet, or give --expression.' }
        .mix(NETWORK.out.stopped.map { path -> path.text.trim() })
        .subscribe { reason -> remarks.add("The pipeline stopped after the PSI values. ${reason}") }

    GRAPH(NETWORK.out.folder.combine(settings).map { folder, known -> commandLine('graph', known, ['--network': folder]) })
    def analysed = GRAPH.out.combine(settings)
    VALIDATE(
        analysed
            .filter { folder, known -> known.knockdowns != null || folder.resolve('held_out_psi.tsv').exists() }
            .map { folder, known -> commandLine('validate', known, ['--network': folder]) }
    )
    TARGETS(settings.filter { steps.targets }.map { known -> targetsLine(known) })
    INFLUENCE(
        given.influence == 'modules'
            ? analysed.map { folder, known -> commandLine('influence', known + [expression: null], ['--network': folder]) }
            : expressed.filter { steps.influence }.map { known -> commandLine('influence', known, [:]) }
    )

    // Not `concat`, which can wait for ever after a task has failed.
    def folders = quantified.mix(GRAPH.out, VALIDATE.out, TARGETS.out, INFLUENCE.out).collect(sort: { folder -> folder.name })
    REPORT(folders.map { all -> refuseToReplace(outdir, earlier, all) }, workflow.manifest.version)

    def run = workflow
    workflow.onComplete = {
        if (run.success) {
            removeStale(outdir, earlier, given)
            remarks.each { remark -> log.warn(remark) }
            log.info("Results are in ${outdir.toUriString()}; start with report.html.")
        }
    }
}
