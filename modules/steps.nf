// The commands. `line` and `files` come from commandLine in params.nf.

process SIMULATE {
    label 'small'
    publishDir params.outdir, mode: 'copy', overwrite: true

    input:
    tuple val(line), path(files, stageAs: 'in?/*')

    output:
    path 'simulated'

    script:
    """
    splicewire simulate ${line.words} --threads ${task.cpus} --output simulated
    """
}

process CHECK_OPTIONS {
    label 'small'

    input:
    val lines

    output:
    val true

    script:
    lines.collect { line -> "splicewire prepare options ${line.command} ${line.words}" }.join('\n')
}

process KEEP_QUANTIFICATION {
    label 'small'

    input:
    tuple path('earlier'), val(stamp)

    output:
    path 'quantify'

    script:
    """
    splicewire prepare quantification earlier
    """
}

// If `mayStop`, a study that is too small gives stopped.txt in place of a network, and its PSI is still published.
process NETWORK {
    label 'large'

    input:
    tuple val(line), path(files, stageAs: 'in?/*')
    val mayStop

    output:
    path 'network', emit: folder, optional: true
    path 'stopped.txt', emit: stopped, optional: true

    script:
    """
    status=0
    splicewire network ${line.words} --threads ${task.cpus} --output network 2> messages.txt || status=\$?
    cat messages.txt >&2
    if ${mayStop} && grep -q '^splicewire network: Too few samples' messages.txt; then
        sed -n 's/^splicewire network: //p' messages.txt > stopped.txt
    else
        exit \$status
    fi
    """
}

// Any other service. It is included once under the name of each.
process SERVICE {
    label 'medium'

    input:
    tuple val(line), path(files, stageAs: 'in?/*')

    output:
    path "${line.command}"

    script:
    """
    splicewire ${line.command} ${line.words} --threads ${task.cpus} --output ${line.command}
    """
}

// Gathers the steps' folders into one, which is all that is published of them.
process REPORT {
    label 'medium'
    publishDir params.outdir, mode: 'copy', overwrite: true, saveAs: { name -> name.substring('results/'.size()) }

    input:
    path folders, stageAs: 'step?', arity: '1..*'
    val version

    output:
    path 'results/**'

    script:
    """
    splicewire report ${folders.join(' ')} --output results
    """
}
