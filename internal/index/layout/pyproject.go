package layout

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
)

// This file reads the manifests of a Python project.

// A pythonProject is a folder with a pyproject.toml, setup.cfg or setup.py. Names of distributions are normalised.
type pythonProject struct {
	dir, name string
	roots     []sourceRoot
	needs     map[string]bool // its dependencies
	pins      map[string]bool // those with a highest version or an address
	linked    map[string]bool // those that are taken from a folder
}

// A sourceRoot is a folder of top-level modules, or else the folder of the one package that it names.
type sourceRoot struct{ dir, name string }

// locate returns where a dotted name would be, and its top-level package. Both are "" if it cannot be here.
func (r sourceRoot) locate(spec string) (module, top string) {
	below := strings.ReplaceAll(spec, ".", "/")
	if r.name == "" {
		first, _, _ := strings.Cut(below, "/")
		return path.Join(r.dir, below), path.Join(r.dir, first)
	}
	if spec != r.name && !strings.HasPrefix(spec, r.name+".") {
		return "", ""
	}
	return path.Join(r.dir, below[len(r.name):]), r.dir
}

var separators = regexp.MustCompile(`[-_.]+`)

func normalise(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

// isNamedFor reports whether the project has the name of a module or of a package above it.
func (p *pythonProject) isNamedFor(spec string) bool {
	return p.name != "" && strings.HasPrefix(normalise(spec)+"-", p.name+"-")
}

var sampleFolder = regexp.MustCompile(`(^|/)(tests?|testing|testdata|fixtures?|examples?)/`)

// isSample reports whether the project is there to be tested on or read, and not to be installed.
func (p *pythonProject) isSample() bool { return sampleFolder.MatchString(p.dir) }

// isBelowSourceRoot reports whether a folder is a package even with no __init__.py.
func (p *pythonProject) isBelowSourceRoot(dir string) bool {
	return p.name != "" && slices.ContainsFunc(p.roots, func(r sourceRoot) bool {
		return r.dir != p.dir && dir != r.dir && within(dir, r.dir)
	})
}

func (p *pythonProject) addRoot(dir, name string) {
	p.roots = append(p.roots, sourceRoot{dir: path.Join(p.dir, strings.TrimSpace(dir)), name: strings.TrimSpace(name)})
}

var (
	requirement = regexp.MustCompile(`(?m)^\s*(?:-e\s+)?(\.[./\w-]*/)?([A-Za-z0-9][\w.-]*)([^;#\n]*)`)
	pin         = regexp.MustCompile(`==|~=|<|@\s*(git|https?)\b`)
)

// addRequirements records requirements, one a line. If one is a path, the last folder counts as the name.
func (p *pythonProject) addRequirements(lines string) {
	for _, m := range requirement.FindAllStringSubmatch(lines, -1) {
		name := normalise(m[2])
		p.needs[name] = true
		p.pins[name] = p.pins[name] || pin.MatchString(m[3])
		p.linked[name] = p.linked[name] || m[1] != ""
	}
}

func readPythonProject(repo Repository, dir string) *pythonProject {
	p := &pythonProject{dir: dir, needs: map[string]bool{}, pins: map[string]bool{}, linked: map[string]bool{}}
	p.readPyproject(readText(repo, path.Join(dir, "pyproject.toml")))
	p.readSetupConfig(readText(repo, path.Join(dir, "setup.cfg")))
	p.readSetupScript(readText(repo, path.Join(dir, "setup.py")))
	p.addRequirements(readText(repo, path.Join(dir, "requirements.txt")))
	p.name = normalise(p.name)
	p.addRoot("src", "")
	p.addRoot(".", "")
	return p
}

// These are paths into a pyproject.toml, in gjson's syntax.
var (
	// sourceRootSettings start below "tool", and name folders of top-level modules.
	sourceRootSettings = strings.Fields(`setuptools.packages.find.where poetry.packages.#.from pdm.build.package-dir
		maturin.python-source uv.build-backend.module-root hatch.build.sources hatch.build.targets.wheel.sources
		pytest.ini_options.pythonpath pytest.pythonpath`)
	dependencySettings = strings.Fields(`project.dependencies project.optional-dependencies.@values.@flatten
		dependency-groups.@values.@flatten tool.poetry.dependencies.@keys
		tool.poetry.group.@values.#.dependencies.@keys|@flatten tool.uv.sources.@keys`)
)

func (p *pythonProject) readPyproject(text string) {
	// Each tool has its own shape for these settings, so they are picked by path.
	var tables map[string]any
	if toml.Unmarshal([]byte(text), &tables) != nil {
		return
	}
	data, _ := json.Marshal(tables) // this fails for inf and nan, which leaves no settings
	settings := gjson.ParseBytes(data)
	p.name = cmp.Or(settings.Get("project.name").Str, settings.Get("tool.poetry.name").Str)
	for name, dir := range settings.Get("tool.setuptools.package-dir").ForEach {
		p.addRoot(dir.Str, name.Str)
	}
	for _, key := range sourceRootSettings {
		for _, dir := range stringList(settings.Get("tool." + key)) {
			p.addRoot(dir, "")
		}
	}
	for _, dir := range stringList(settings.Get("tool.hatch.build.targets.wheel.packages")) {
		p.addRoot(dir, path.Base(dir))
	}
	for _, key := range dependencySettings {
		p.addRequirements(strings.Join(stringList(settings.Get(key)), "\n"))
	}
	sources := append(settings.Get("tool.poetry.group.@values.#.dependencies").Array(),
		settings.Get("tool.poetry.dependencies"), settings.Get("tool.uv.sources"))
	for _, table := range sources {
		for name, source := range table.ForEach {
			if source.Get("path").Exists() || source.Get("workspace").Bool() {
				p.linked[normalise(name.Str)] = true
			} else if source.Str != "*" {
				p.pins[normalise(name.Str)] = true
			}
		}
	}
}

func (p *pythonProject) readSetupConfig(text string) {
	settings := readINI(text)
	p.name = cmp.Or(p.name, strings.TrimSpace(settings["metadata.name"]))
	isSeparator := func(r rune) bool { return r == '\n' || r == ',' }
	for entry := range strings.FieldsFuncSeq(settings["options.package_dir"], isSeparator) {
		if name, dir, ok := strings.Cut(entry, "="); ok {
			p.addRoot(dir, name)
		}
	}
	for dir := range strings.FieldsSeq(settings["options.packages.find.where"] + " " + settings["tool:pytest.pythonpath"]) {
		p.addRoot(dir, "")
	}
	p.addRequirements(settings["options.install_requires"])
}

// readINI returns each value by "section.key". An indented line continues the value above it.
func readINI(text string) map[string]string {
	values := map[string]string{}
	var section, key string
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		split := strings.IndexAny(trimmed, "=:")
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case line[0] == ' ' || line[0] == '\t':
			values[key] += "\n" + trimmed
		case trimmed[0] == '[':
			section = strings.Trim(trimmed, "[]")
		case split > 0:
			key = section + "." + strings.TrimSpace(trimmed[:split])
			values[key] = trimmed[split+1:]
		}
	}
	return values
}

var (
	setupName     = regexp.MustCompile(`(?s)\bsetup\(.*?\bname\s*=\s*["']([\w.-]+)["']`)
	setupFolders  = regexp.MustCompile(`\bpackage_dir\s*=\s*\{[^}]*`)
	setupFolder   = regexp.MustCompile(`["']([\w.]*)["']\s*:\s*["']([\w./-]+)["']`)
	setupRequires = regexp.MustCompile(`(?s)\binstall_requires\s*=\s*\[.*?(["',\s]\]|$)`)
	quotedName    = regexp.MustCompile(`["']([A-Za-z0-9][^"'\n]*)`)
)

// readSetupScript takes only what a setup.py spells out. The script is never run.
func (p *pythonProject) readSetupScript(text string) {
	if m := setupName.FindStringSubmatch(text); m != nil {
		p.name = cmp.Or(p.name, m[1])
	}
	for _, m := range setupFolder.FindAllStringSubmatch(setupFolders.FindString(text), -1) {
		p.addRoot(m[2], m[1])
	}
	for _, m := range quotedName.FindAllStringSubmatch(setupRequires.FindString(text), -1) {
		p.addRequirements(m[1])
	}
}
