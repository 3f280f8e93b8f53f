// From a sample sheet to PSI and expression, whichever files its rows have.

include { ALIGN } from './align'
include { commandLine ; faultOf ; folderStamp ; quote ; readJson } from './params'

process CHECK_SHEET {
    label 'small'
    publishDir params.outdir, mode: 'copy', overwrite: true, pattern: 'lanes/samples.tsv'

    input:
    path sheet, stageAs: 'in/*'
    val home
    val version

    output:
    path 'lanes.json', emit: plan
    path 'lanes.tsv', emit: sheet
    path 'lanes/samples.tsv', optional: true

    script:
    """
    splicewire prepare sheet in/* --home ${quote(home)}
    """
}

process COUNT {
    label 'medium'
    tag "${lane.id}"
    publishDir params.outdir, mode: 'copy', overwrite: true

    input:
    tuple val(lane), path(alignments, stageAs: 'alignments/*'), val(line), path(files, stageAs: 'in?/*')

    output:
    path "lanes/${lane.id}"

    script:
    """
    splicewire count alignments/* ${line.words} --threads ${task.cpus} --output lanes/${lane.id} || {
        status=\$?
        printf 'Sample "%s" could not be counted.\\n' ${quote(lane.sample)} >&2
        exit \$status
    }
    """
}

process QUANTIFY {
    label 'large'

    input:
    tuple val(line), path(files, stageAs: 'in?/*')
    path 'lanes.tsv'
    path counted, stageAs: 'lanes/*'
    path given, stageAs: 'given?/*'
    val stamps

    output:
    path 'quantify'

    script:
    """
    splicewire quantify --samples lanes.tsv ${line.words} --threads ${task.cpus} --output quantify
    """
}

// The plan's lanes, once all their files have been found.
def locateLanes(plan, settings) {
    def lanes = readJson(plan).collect { lane ->
        def locate = { name ->
            def path = name.contains('://') || name.startsWith('/') ? name : settings.samples.resolveSibling(name)
            // Raised here, because Nextflow 24.10 hides the message of an error from a function within a function.
            if (faultOf(path)) {
                error("Sample \"${lane.sample}\": ${faultOf(path)}")
            }
            file(path, glob: false)
        }
        def reads = lane.reads.collect(locate)
        [
            name: [id: lane.id, sample: lane.sample, names: reads.collect { path -> path.name }.join(' and ')],
            reads: reads,
            bam: lane.bam ? locate.call(lane.bam) : null,
            given: lane.given.collect(locate),
        ]
    }
    if (lanes.any { lane -> lane.reads } && !settings.fasta && !settings.star_index) {
        error('The sample sheet has FASTQ files, so give --fasta or --star_index.')
    }
    lanes
}

workflow MEASURE {
    take:
    settings // one map, or nothing

    main:
    CHECK_SHEET(settings.map { given -> given.samples }, System.getProperty('user.home'), workflow.manifest.version)
    plan = CHECK_SHEET.out.plan.combine(settings).map { path, given -> [settings: given, lanes: locateLanes(path, given)] }
    lanes = plan.flatMap { one -> one.lanes }

    ALIGN(
        lanes.filter { lane -> lane.reads }.map { lane -> [lane.name, lane.reads] },
        plan.filter { one -> one.lanes.any { lane -> lane.reads } }.map { one -> one.settings },
    )
    alignments = lanes.filter { lane -> lane.bam != null }.map { lane -> [lane.name, lane.bam] }.mix(ALIGN.out)
    COUNT(alignments.combine(settings.map { given -> commandLine('count', given, [:]) }))

    files = plan.map { one -> one.lanes.collectMany { lane -> lane.given } }
    QUANTIFY(
        settings.map { given -> commandLine('quantify', given + [samples: null], [:]) },
        CHECK_SHEET.out.sheet,
        COUNT.out.toSortedList { one, other -> one.name <=> other.name },
        files,
        files.map { all -> all.findAll { path -> path.isDirectory() }.collect { path -> folderStamp(path) } },
    )

    folder = QUANTIFY.out
    sheet = CHECK_SHEET.out.sheet

    emit:
    folder
    sheet
}
