// Two passes of STAR. The second uses one index for all samples, so that each has the same sensitivity.

include { quote } from './params'

// The options are those of ENCODE's long RNA-seq pipeline.
def starCommand(lane, reads, threads, output) {
    """
    # STAR takes a failure of this command for the end of the reads.
    echo 'gzip -cdf "\$1" || touch damaged' > inflate.sh
    status=0
    STAR --genomeDir index --runThreadN ${threads} --readFilesIn ${reads.join(' ')} --readFilesCommand sh inflate.sh \\
        --outFilterType BySJout --outFilterMultimapNmax 20 --alignSJoverhangMin 8 --alignSJDBoverhangMin 1 \\
        --outFilterMismatchNmax 999 --outFilterMismatchNoverReadLmax 0.04 \\
        --alignIntronMin 20 --alignIntronMax 1000000 --alignMatesGapMax 1000000 ${output} || status=\$?
    if [ \$status = 0 ] && { [ -e damaged ] || grep -q 'Number of input reads |.0\$' Log.final.out; }; then
        echo 'A FASTQ file is empty, damaged or cut short.' >&2
        status=1
    fi
    if [ \$status != 0 ]; then
        printf 'Sample "%s" could not be aligned from %s.\\n' ${quote(lane.sample)} ${quote(lane.names)} >&2
        exit \$status
    fi
    """
}

process READ_GENOME {
    label 'medium'

    input:
    path genome, stageAs: 'genome/*'
    path gtf, stageAs: 'gtf/*'
    val version

    output:
    path 'introns.tab', emit: introns
    path 'sizes.txt', emit: sizes

    script:
    """
    splicewire prepare genome genome/* --gtf gtf/*
    """
}

process INDEX {
    label 'star'
    publishDir params.outdir, mode: 'copy', overwrite: true, enabled: params.save_index.toString().toBoolean()

    input:
    path 'genome'
    path 'introns.tab'
    path 'sizes.txt'

    output:
    path 'star_index'

    script:
    """
    mkdir star_index
    gzip -cdf < genome > genome.fa
    STAR --runMode genomeGenerate --runThreadN ${task.cpus} --genomeDir star_index --genomeFastaFiles genome.fa \\
        --parametersFiles sizes.txt --sjdbFileChrStartEnd introns.tab --limitSjdbInsertNsj 2000000 \\
        --limitGenomeGenerateRAM ${(task.memory.toBytes() * 0.8).toLong()}
    rm genome.fa
    """
}

process FIRST_PASS {
    label 'star'
    tag "${lane.id}"

    input:
    tuple val(lane), path(reads, stageAs: 'mate?', arity: '1..2')
    path 'index'

    output:
    tuple val(lane), path('SJ.out.tab')

    script:
    starCommand(lane, reads, task.cpus, '--outSAMtype None')
}

process POOL_JUNCTIONS {
    label 'medium'

    input:
    path junctions, stageAs: 'junctions/lane?'
    val version

    output:
    path 'novel.tab'

    script:
    """
    splicewire prepare junctions junctions
    """
}

// STAR inserts junctions only when it maps, so it is given no reads. The user's own index may lack the introns.
process INSERT_JUNCTIONS {
    label 'star'

    input:
    path 'index'
    path 'introns.tab'
    path 'novel.tab'

    output:
    path '_STARgenome'

    script:
    """
    touch none.fastq
    STAR --genomeDir index --runThreadN ${task.cpus} --readFilesIn none.fastq --outSAMtype None \\
        --sjdbFileChrStartEnd introns.tab novel.tab --limitSjdbInsertNsj 2000000 --sjdbInsertSave All
    """
}

process SECOND_PASS {
    label 'star'
    tag "${lane.id}"
    publishDir "${params.outdir}/alignments", mode: 'copy', overwrite: true, pattern: '*.Log.final.out'
    publishDir "${params.outdir}/alignments", mode: 'copy', overwrite: true, pattern: '*.bam', enabled: params.save_bam.toString().toBoolean()

    input:
    tuple val(lane), path(reads, stageAs: 'mate?', arity: '1..2')
    path 'index'

    output:
    tuple val(lane), path("${lane.id}.bam"), emit: bam
    path "${lane.id}.Log.final.out"

    script:
    starCommand(lane, reads, task.cpus, '--outSAMtype BAM Unsorted') + """
    mv Aligned.out.bam ${lane.id}.bam
    mv Log.final.out ${lane.id}.Log.final.out
    """
}

workflow ALIGN {
    take:
    reads // a lane and its one or two FASTQ files
    reference // one map of `gtf`, and `fasta` or `star_index`; or nothing, if there are no reads

    main:
    def version = workflow.manifest.version
    READ_GENOME(reference.map { given -> given.star_index ?: given.fasta }, reference.map { given -> given.gtf }, version)
    INDEX(reference.filter { given -> !given.star_index }.map { given -> given.fasta }, READ_GENOME.out.introns, READ_GENOME.out.sizes)
    index = INDEX.out.mix(reference.filter { given -> given.star_index }.map { given -> given.star_index }).first()

    FIRST_PASS(reads, index)
    POOL_JUNCTIONS(FIRST_PASS.out.collect(flat: false).map { all -> all.toSorted { one -> one[0].id }.collect { one -> one[1] } }, version)
    INSERT_JUNCTIONS(index, READ_GENOME.out.introns, POOL_JUNCTIONS.out)
    SECOND_PASS(reads, INSERT_JUNCTIONS.out.collect())
    bam = SECOND_PASS.out.bam

    emit:
    bam
}
