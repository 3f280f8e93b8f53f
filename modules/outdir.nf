// Publishing only copies. These keep the result folder to one run, and the user's own files in it safe.

include { readJson } from './params'

// The files that a result folder's summary.json lists as ours.
def resultFiles(folder) {
    def summary = folder.resolve('summary.json')
    if (!summary.exists()) {
        return []
    }
    def sections = readJson(summary)
    if (!(sections instanceof Map && sections.format_version)) {
        error("${summary} is not splicewire's. Move it, or choose another --outdir.")
    }
    def names = sections.values().findAll { section -> section instanceof Map }.collectMany { section -> section.files.keySet() }
    names.findAll { name -> !name.startsWith('/') && !('..' in name.tokenize('/')) } + ['summary.json']
}

def refuseToReplace(outdir, earlier, folders) {
    def coming = folders.collectMany { folder -> resultFiles(folder) } + ['report.html']
    def foreign = (coming - earlier).unique().findAll { name -> outdir.resolve(name).exists() }
    if (foreign) {
        error("${outdir} holds ${foreign.take(3).join(', ')}, which splicewire did not write and would replace. Choose another --outdir, and add -resume.")
    }
    folders
}

// What this run read stays, even where an earlier run wrote it.
def removeStale(outdir, earlier, settings) {
    def inputs = settings.values().collectMany { value -> value instanceof List ? value : [value] }
    (earlier - resultFiles(outdir))
        .collect { name -> outdir.resolve(name) }
        .findAll { path -> !inputs.contains(path) }
        .each { path -> path.delete() }
}
