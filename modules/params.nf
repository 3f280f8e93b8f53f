// From params to command lines, by way of nextflow_schema.json.

def readJson(path) {
    new groovy.json.JsonSlurper().parseText(path.getText('UTF-8'))
}

def schemaGroups() {
    readJson(projectDir.resolve('nextflow_schema.json'))['$defs'].values()
}

def schemaParams() {
    schemaGroups().collectEntries { group -> group['properties'] }
}

def helpText() {
    def groups = schemaGroups().collect { group ->
        def lines = group['properties'].collect { name, param ->
            def value = param['enum'] ? param['enum'].join('|') : param.format ? 'PATH' : [integer: 'N', number: 'X', string: 'TEXT'][param.type]
            "  --${name} ${value ?: ''}${param.several ? ',...' : ''}".padRight(39) + " ${param.description}"
        }
        "${group.title}:\n${lines.join('\n')}\n"
    }
    """\
    From reads or tables to a splicing network and its report. The manual is docs/pipeline.md.

      nextflow run . -profile test
      nextflow run . --samples sheet.csv --fasta genome.fa --gtf genes.gtf --regulators genes.txt
      nextflow run . --psi psi.tsv --expression expression.tsv

    Profiles: test, docker, podman, apptainer, slurm, awsbatch, googlebatch

    """.stripIndent() + groups.join('\n')
}

def quote(word) {
    "'" + word.toString().replace("'", "'\\''") + "'"
}

// Why this path cannot be a task's input, or null.
def faultOf(name) {
    // Nextflow's own staging script would leave these to the shell.
    if (name.toString().find(/[$\p{Cntrl}]|\{.*(,|\.\.).*\}/)) {
        return "Nextflow cannot pass on ${name}. Rename it without \$, braces or line breaks."
    }
    file(name, glob: false).exists() ? null : "${name} does not exist."
}

def existing(name, param) {
    if (faultOf(name)) {
        error("${param}: ${faultOf(name)}")
    }
    file(name, glob: false)
}

def parseValue(name, param, value) {
    def text = value.toString()
    if (param.type == 'boolean') {
        if (!(text.toLowerCase() in ['true', 'false'])) {
            error("--${name} is \"${text}\"; give true or false.")
        }
        return text.toBoolean()
    }
    if (text == 'true' || !text) {
        error("--${name} needs a value${param['enum'] ? ': ' + param['enum'].join(' or ') : ''}.")
    }
    if (param['enum'] && !(text.toLowerCase() in param['enum'].collect { choice -> choice.toString() })) {
        error("--${name} is \"${text}\"; choose from ${param['enum'].join(', ')}.")
    }
    if (param.format != 'path') {
        return param['enum'] ? text.toLowerCase() : text
    }
    // Knock-downs may be GENE=PATH, which is kept as a pair.
    def parts = text.split('=', 2)
    name == 'knockdowns' && parts.size() == 2 && !file(text, glob: false).exists()
        ? [gene: parts[0], path: existing(parts[1], "--${name}")]
        : existing(text, "--${name}")
}

// The params that are set, checked, with their files found. --min-reads and --min_reads are one param.
def readSettings(given) {
    def known = schemaParams()
    def settings = [:]
    given.each { key, value ->
        def name = key == 'input' ? 'samples' : key.replaceAll(/([A-Z])/, '_$1').replace('-', '_').toLowerCase()
        def param = known[name]
        if (!param) {
            error("--${name} is not a param of this pipeline. --help lists them.")
        }
        if (value != null && param.several) {
            def isOneFile = param.format && !(value instanceof List) && file(value.toString(), glob: false).exists()
            def values = value instanceof List ? value : isOneFile ? [value] : value.toString().tokenize(',')
            settings[name] = values.collect { one -> parseValue(name, param, one.toString().trim()) }
        }
        else if (value != null) {
            settings[name] = parseValue(name, param, value)
        }
    }
    settings
}

// Some tables are read together with files beside them, so a task needs their whole folder.
def stagedFor(flag, path) {
    def companion = path.name == 'psi.tsv' ? 'summary.json' : 'b1.txt'
    def isAccompanied = flag in ['--psi', '--splicing', '--compare'] && !path.isDirectory() && path.resolveSibling(companion).exists()
    isAccompanied ? path.parent : path
}

// Nextflow does not notice a change to a file inside an input folder.
def folderStamp(path) {
    path.listFiles().collect { inner -> inner.isDirectory() ? "${inner.name} ${inner.lastModified()}" : "${inner.name} ${inner.size()} ${inner.lastModified()}" }.sort().join('/').md5()
}

// A command's words, and the files that they name, which a process stages as 'in?/*'. `wired` adds flags.
// The words are a task's input, and hold only this command's params, so -resume redoes just what a change touches.
def commandLine(command, settings, wired) {
    def words = []
    def files = []
    def flags = [:]
    schemaParams().each { name, param ->
        def value = settings[name]
        if (command in (param.commands ?: []) && value != null) {
            if (param.type == 'boolean') {
                words.add(value ? param.flag : param.negation)
            }
            else {
                flags[param.flag] = value
            }
        }
    }
    (flags + wired).each { flag, values ->
        (values instanceof List ? values : [values]).each { value ->
            def text = value
            def path = value instanceof Map ? value.path : value
            if (path instanceof Path) {
                def staged = stagedFor(flag, path)
                files.add(staged)
                text = (value instanceof Map ? "${value.gene}=" : '') + "in${files.size()}/${staged.name}" + (staged == path ? '' : "/${path.name}")
            }
            words.add(quote("${flag}=${text}"))
        }
    }
    def stamps = files.findAll { path -> path.isDirectory() }.collect { path -> folderStamp(path) }
    [[command: command, words: words.findAll().join(' '), version: workflow.manifest.version, stamps: stamps.join(' ')], files]
}
