package layout

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"
)

// This file decides whether a package's name means a folder of the repository.

// A nodePackage is a folder with a package.json.
type nodePackage struct {
	dir, name string
	manifest  gjson.Result
	// needs has the version or the place that it asks of each dependency.
	needs map[string]string
}

func (j *JavaScript) packageAt(dir string) *nodePackage {
	p, known := j.packages[dir]
	if known {
		return p
	}
	if file := path.Join(dir, "package.json"); j.repo.Has(file) {
		manifest := j.readJSON(file)
		p = &nodePackage{dir: dir, name: manifest.Get("name").Str, manifest: manifest, needs: map[string]string{}}
		for _, section := range []string{"peerDependencies", "optionalDependencies", "devDependencies", "dependencies"} {
			for name, wanted := range manifest.Get(section).ForEach {
				p.needs[name.Str] = wanted.Str // the later sections say what is installed
			}
		}
	}
	j.packages[dir] = p
	return p
}

// owner returns the nearest package with a name or dependencies. One with neither only sets a module type.
func (j *JavaScript) owner(dir string) *nodePackage {
	for at := range Upward(dir) {
		p := j.packageAt(at)
		if p == nil {
			continue
		}
		onlySetsType := p.name == "" && len(p.needs) == 0 && p.manifest.Get("type").Exists()
		if !onlySetsType {
			return p
		}
	}
	return nil
}

// dependent returns the nearest package that depends on a name, or nil.
func (j *JavaScript) dependent(dir, name string) *nodePackage {
	for at := range Upward(dir) {
		if p := j.packageAt(at); p != nil {
			if _, needed := p.needs[name]; needed {
				return p
			}
		}
	}
	return nil
}

// A workspace is a set of packages that a package manager links to each other.
type workspace struct {
	dir      string
	patterns []string
	members  map[string][]*nodePackage // by name
	// hoists is set if a member can be imported without being asked for, and
	// linksVersions if asking for a member's version gets the member.
	hoists, linksVersions bool
	overrides             map[string]string
}

var npmrcLinks = regexp.MustCompile(`(?m)^\s*link-workspace-packages\s*=\s*(true|deep)`)

func (j *JavaScript) workspaceAt(dir string) *workspace {
	w, known := j.workspaces[dir]
	if known {
		return w
	}
	w = j.readWorkspace(dir)
	j.workspaces[dir] = w
	if w == nil {
		return nil
	}
	w.members = map[string][]*nodePackage{}
	for _, file := range j.repo.Manifests() {
		if path.Base(file) == "package.json" && w.includes(path.Dir(file)) {
			p := j.packageAt(path.Dir(file))
			w.members[p.name] = append(w.members[p.name], p)
		}
	}
	return w
}

func (j *JavaScript) readWorkspace(dir string) *workspace {
	var manifest gjson.Result
	if p := j.packageAt(dir); p != nil {
		manifest = p.manifest
	}
	w := &workspace{dir: dir, overrides: map[string]string{}}
	for _, section := range []string{"overrides", "resolutions", "pnpm.overrides"} {
		for name, wanted := range manifest.Get(section).ForEach {
			w.overrides[name.Str] = wanted.Str
		}
	}
	if file := path.Join(dir, "pnpm-workspace.yaml"); j.repo.Has(file) {
		settings := struct {
			Packages  []string
			Overrides map[string]string
			Link      string `yaml:"linkWorkspacePackages"`
		}{Overrides: w.overrides}
		if yaml.Unmarshal([]byte(readText(j.repo, file)), &settings) != nil {
			return nil
		}
		w.patterns = settings.Packages
		w.linksVersions = settings.Link == "true" || settings.Link == "deep" ||
			npmrcLinks.MatchString(readText(j.repo, path.Join(dir, ".npmrc")))
		return w
	}
	w.patterns = slices.Concat(stringList(manifest.Get("workspaces")), stringList(manifest.Get("workspaces.packages")))
	if w.patterns == nil {
		return nil
	}
	w.hoists = true
	w.linksVersions = true
	return w
}

// includes reports whether the package in a folder belongs to the workspace.
func (w *workspace) includes(dir string) bool {
	if dir == w.dir {
		return true
	}
	if !within(dir, w.dir) {
		return false
	}
	included := false
	for _, pattern := range w.patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		matched, _ := doublestar.Match(path.Clean(pattern), relative(dir, w.dir)) // a bad pattern matches nothing
		if matched && excludes {
			return false
		}
		included = included || matched
	}
	return included
}

// workspaceOf returns the nearest workspace that a package belongs to, or nil.
func (j *JavaScript) workspaceOf(dir string) *workspace {
	for at := range Upward(dir) {
		if w := j.workspaceAt(at); w != nil && w.includes(dir) {
			return w
		}
	}
	return nil
}

// member returns nil unless exactly one member has the name.
func (w *workspace) member(name string) *nodePackage {
	if w == nil || name == "" || len(w.members[name]) != 1 {
		return nil
	}
	return w.members[name][0]
}

// localPackage returns the package of the repository that a name means in a folder. It is
// nil if the package manager would install the name from elsewhere.
func (j *JavaScript) localPackage(dir, name string) *nodePackage {
	if isBuiltIn(name) {
		return nil
	}
	owner := j.owner(dir)
	if owner != nil && owner.name == name && owner.manifest.Get("exports").Exists() {
		return owner
	}
	dependent := j.dependent(dir, name)
	if dependent == nil {
		for at := range Upward(dir) {
			if w := j.workspaceAt(at); w != nil && w.hoists && (owner == nil || w.includes(owner.dir)) {
				return w.member(name)
			}
		}
		return nil
	}
	w := j.workspaceOf(dependent.dir)
	wanted, from := dependent.needs[name], dependent.dir
	if w != nil && w.overrides[name] != "" {
		wanted, from = w.overrides[name], w.dir
	}
	protocol, rest, _ := strings.Cut(wanted, ":")
	switch {
	case protocol == "file", protocol == "link", protocol == "portal", protocol == "workspace" && strings.HasPrefix(rest, "."):
		return j.packageAt(path.Join(from, rest))
	case protocol == "workspace":
		if at := strings.LastIndexByte(rest, '@'); at > 0 {
			name = rest[:at] // it is installed under another name
		}
		return w.member(name)
	}
	if p := w.member(name); p != nil && w.linksVersions && satisfies(p.manifest.Get("version").Str, wanted) {
		return p
	}
	return nil
}

// satisfies is false for whatever is not a range of versions, such as an address or a tag.
func satisfies(version, wanted string) bool {
	if wanted == "*" || wanted == "" {
		return true
	}
	allowed, err := semver.NewConstraint(wanted)
	if err != nil {
		return false
	}
	have, err := semver.NewVersion(version)
	return err == nil && allowed.Check(have)
}
