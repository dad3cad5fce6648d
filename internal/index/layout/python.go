package layout

import (
	"path"
	"slices"
	"strings"
)

// Python resolves Python's absolute imports.
type Python struct {
	repo      Repository
	hasModule func(name string) bool
	projects  []*pythonProject // by folder
}

// NewPython reads the repository's projects. hasModule is also true of a folder with modules below it.
func NewPython(repo Repository, hasModule func(name string) bool) *Python {
	p := &Python{repo: repo, hasModule: hasModule}
	seen := map[string]bool{}
	for _, file := range repo.Manifests() {
		dir := path.Dir(file)
		// A setup.py in a package is an ordinary module.
		isModule := path.Base(file) == "setup.py" && dir != "." && repo.Has(dir+"/__init__.py")
		if path.Base(file) != "package.json" && !isModule && !seen[dir] {
			seen[dir] = true
			p.projects = append(p.projects, readPythonProject(repo, dir))
		}
	}
	if !seen["."] {
		p.projects = append(p.projects, readPythonProject(repo, "."))
	}
	slices.SortStableFunc(p.projects, func(a, b *pythonProject) int { return strings.Compare(a.dir, b.dir) })
	return p
}

// Resolve returns the modules that a dotted name can mean in a file, likeliest first. They need
// not exist, but their top-level package does. There are none for a package from outside.
func (p *Python) Resolve(file, spec string) []string {
	top, _, _ := strings.Cut(spec, ".")
	if slices.Contains(standardLibrary, top) {
		return nil
	}
	var own, others []*pythonProject
	for _, project := range slices.Backward(p.projects) { // inner ones first
		if within(file, project.dir) {
			own = append(own, project)
		} else {
			others = append(others, project)
		}
	}
	needs := func(name string) bool {
		return slices.ContainsFunc(own, func(project *pythonProject) bool { return project.needs[name] })
	}
	isLocal := slices.ContainsFunc(p.projects, func(project *pythonProject) bool { return project.name == normalise(top) })
	installed := needs(normalise(top)) && !isLocal

	var modules []string
	for _, root := range p.rootsAround(file, own) {
		module, topModule := root.locate(spec)
		if module == "" || !p.hasModule(topModule) {
			continue
		}
		if p.isRegular(topModule) {
			return append(modules, module) // it hides every other of its name
		}
		if !installed && !p.holdsOwnPackage(topModule) { // an installed package hides a mere folder
			modules = append(modules, module)
		}
	}
	if elsewhere := p.inOtherProjects(others, spec, needs); len(elsewhere) == 1 {
		modules = append(modules, elsewhere[0])
	}
	return modules
}

// inOtherProjects returns the modules that a dotted name can mean in the projects that the importer
// needs, or that are named for it. If there are several, only those that exist are returned.
func (p *Python) inOtherProjects(others []*pythonProject, spec string, needs func(name string) bool) []string {
	var modules []string
	for _, project := range others {
		maySupply := needs(project.name) || project.isNamedFor(spec)
		if !maySupply || project.isSample() {
			continue
		}
		for _, root := range project.roots {
			module, topModule := root.locate(spec)
			if module != "" && p.hasModule(topModule) {
				modules = append(modules, module)
			}
		}
	}
	slices.Sort(modules)
	modules = slices.Compact(modules)
	if len(modules) > 1 {
		modules = slices.DeleteFunc(modules, func(module string) bool { return !p.hasModule(module) })
	}
	return modules
}

// Pins reports whether a file's project asks for a release of the project that holds another
// file, and so need not get the code that is in the repository.
func (p *Python) Pins(file, other string) bool {
	supplier := &pythonProject{}
	for _, project := range p.projects { // inner ones last
		if within(other, project.dir) {
			supplier = project
		}
	}
	pinned := false
	for _, project := range p.projects {
		if !within(file, project.dir) {
			continue
		}
		if project.linked[supplier.name] {
			return false
		}
		pinned = project != supplier && (pinned || project.pins[supplier.name])
	}
	return pinned
}

// holdsOwnPackage reports whether a folder is a project with a package of the folder's name, as in money/src/money.
func (p *Python) holdsOwnPackage(dir string) bool {
	isProject := slices.ContainsFunc(p.projects, func(project *pythonProject) bool { return project.dir == dir })
	return isProject && (p.repo.Has(path.Join(dir, path.Base(dir), "__init__.py")) ||
		p.repo.Has(path.Join(dir, "src", path.Base(dir), "__init__.py")))
}

// isRegular reports whether a module is a file or a package with an __init__, and not a part of a namespace package.
func (p *Python) isRegular(module string) bool {
	endings := []string{".py", ".pyi", "/__init__.py", "/__init__.pyi"}
	return slices.ContainsFunc(endings, func(ending string) bool { return p.repo.Has(module + ending) })
}

// rootsAround returns where a file's own project looks for modules, nearest first.
func (p *Python) rootsAround(file string, own []*pythonProject) (roots []sourceRoot) {
	for dir := range Upward(path.Dir(file)) {
		// A script may be run from any folder that is not a package.
		isPackage := dir != "." && p.repo.Has(dir+"/__init__.py")
		inNamespace := slices.ContainsFunc(own, func(project *pythonProject) bool { return project.isBelowSourceRoot(dir) })
		if !isPackage && !inNamespace {
			roots = append(roots, sourceRoot{dir: dir}, sourceRoot{dir: path.Join(dir, "src")})
		}
		for _, project := range own {
			if project.dir == dir {
				roots = append(roots, project.roots...)
			}
		}
	}
	return roots
}

// standardLibrary has the modules whose names a project is likely to give to a file of its own.
var standardLibrary = strings.Fields(`abc argparse array ast asyncio base64 bisect builtins calendar cmd code codecs
	collections concurrent configparser contextlib contextvars copy csv ctypes dataclasses datetime decimal difflib
	email enum errno fnmatch fractions functools gc gettext glob gzip hashlib heapq hmac html http importlib inspect io
	ipaddress itertools json keyword locale logging math mimetypes multiprocessing numbers operator os pathlib pickle
	platform pprint profile queue random re resource sched secrets select selectors shlex shutil signal site socket
	sqlite3 ssl stat statistics string struct subprocess sys tarfile tempfile textwrap threading time token tokenize
	tomllib trace traceback types typing unittest urllib uuid venv warnings weakref xml zipfile zlib zoneinfo`)
