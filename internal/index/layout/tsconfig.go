package layout

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"
)

// A tsconfig is a tsconfig.json or jsconfig.json, with all that it extends. Its
// folders and patterns start at the repository's root.
type tsconfig struct {
	baseURL, outDir, rootDir string
	paths                    gjson.Result
	pathsDir                 string // the folder of the file that sets paths
	dir                      string
	include                  []string // nil for all of dir
	references               []string
}

// config returns nil for a file that is not there.
func (j *JavaScript) config(file string) *tsconfig {
	c, known := j.configs[file]
	if !known && j.repo.Has(file) {
		c = &tsconfig{dir: path.Dir(file)}
		j.applyConfig(c, file, map[string]bool{})
		j.configs[file] = c
	}
	return c
}

// applyConfig sets what a file says over what it extends.
func (j *JavaScript) applyConfig(c *tsconfig, file string, seen map[string]bool) {
	if seen[file] {
		return
	}
	seen[file] = true
	settings := j.readJSON(file)
	dir := path.Dir(file)
	for _, base := range stringList(settings.Get("extends")) {
		j.applyConfig(c, j.extendedConfig(dir, base), seen)
	}
	for option, field := range map[string]*string{"baseUrl": &c.baseURL, "outDir": &c.outDir, "rootDir": &c.rootDir} {
		if value := settings.Get("compilerOptions." + option); value.Type == gjson.String {
			*field = c.join(dir, value.Str)
		} else if value.Exists() {
			*field = ""
		}
	}
	if paths := settings.Get("compilerOptions.paths"); paths.Exists() {
		c.paths, c.pathsDir = paths, dir
	}
	if settings.Get("include").Exists() || settings.Get("files").Exists() {
		c.include = []string{}
		for _, pattern := range slices.Concat(stringList(settings.Get("include")), stringList(settings.Get("files"))) {
			c.include = append(c.include, c.join(dir, pattern))
		}
	}
	c.references = nil // they are not inherited
	for _, reference := range stringList(settings.Get("references.#.path")) {
		c.references = append(c.references, path.Join(dir, reference))
	}
}

// join resolves a path that is written in the config file of a folder.
func (c *tsconfig) join(dir, written string) string {
	if rest, ok := strings.CutPrefix(written, "${configDir}"); ok {
		return path.Join(c.dir, rest)
	}
	return path.Join(dir, written)
}

// extendedConfig returns the file that "extends" names, or "" if the repository does not have it.
func (j *JavaScript) extendedConfig(dir, base string) string {
	file := path.Join(dir, base)
	if !strings.HasPrefix(base, ".") {
		name, subpath := splitPackage(base)
		p := j.localPackage(dir, name)
		if p == nil {
			return ""
		}
		_, exported, star := bestPattern(p.manifest.Get("exports"), subpath)
		if targets := targetsIn(exported, star, anyModule); targets != nil {
			subpath = targets[0].path
		}
		file = path.Join(p.dir, subpath)
	}
	for _, name := range []string{file, file + ".json", path.Join(file, "tsconfig.json")} {
		if j.repo.Has(name) {
			return name
		}
	}
	return ""
}

func (c *tsconfig) includes(file string) bool {
	if c.include == nil {
		return within(file, c.dir)
	}
	return slices.ContainsFunc(c.include, func(pattern string) bool {
		matched, _ := doublestar.Match(pattern, file) // a bad pattern matches nothing
		return matched || within(file, pattern)
	})
}

// configOf returns the config that a file is compiled with, or nil. One that does not list
// the file still counts within its own package, since tests are often left off the list.
func (j *JavaScript) configOf(file string) *tsconfig {
	owner := j.owner(path.Dir(file))
	for dir := range Upward(path.Dir(file)) {
		c := cmp.Or(j.config(path.Join(dir, "tsconfig.json")), j.config(path.Join(dir, "jsconfig.json")))
		if c == nil {
			continue
		}
		if c.includes(file) {
			return c
		}
		for _, reference := range c.references {
			if part := j.config(reference); part != nil && part.includes(file) {
				return part
			}
		}
		if owner == nil || within(dir, owner.dir) {
			return c
		}
	}
	return nil
}

// resolveByConfig follows "paths" and "baseUrl".
func (j *JavaScript) resolveByConfig(file, spec string) string {
	c := j.configOf(file)
	if c == nil {
		return ""
	}
	// A setting that catches every name is not meant for a package that shares its name with a folder.
	name, _ := splitPackage(spec)
	isPackage := isBuiltIn(name) || j.dependent(path.Dir(file), name) != nil
	pattern, targets, star := bestPattern(c.paths, spec)
	patternNamesPackage := strings.HasPrefix(pattern, name) || strings.HasPrefix(pattern, path.Dir(name)+"/")
	if isPackage && !patternNamesPackage {
		return ""
	}
	for _, written := range stringList(targets) {
		target := c.join(cmp.Or(c.baseURL, c.pathsDir), strings.Replace(written, "*", star, 1))
		if p := j.packageAt(target); p != nil {
			return cmp.Or(j.entry(p, "."), j.module(target))
		}
		if module := j.module(target); module != "" {
			return module
		}
	}
	if c.baseURL == "" || pattern != "" {
		return ""
	}
	return j.module(path.Join(c.baseURL, spec))
}
