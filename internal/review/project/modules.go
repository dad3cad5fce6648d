package project

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// module is a node of the project's graph; needs are its edges.
type module struct {
	manifest, name string
	needs          []string
}

func (m module) String() string {
	text := "Module " + cmp.Or(m.name, path.Dir(m.manifest)) + " (" + m.manifest + ")"
	if len(m.needs) > 0 {
		text += " depends on: " + joinFirst(m.needs, 25)
	}
	return text
}

// manifests has a reader for each kind of manifest. They ignore errors, since a damaged manifest still marks a module.
var manifests = map[string]func([]byte) module{
	"go.mod":           goModule,
	"package.json":     jsonModule,
	"composer.json":    jsonModule,
	"Cargo.toml":       tomlModule,
	"pyproject.toml":   tomlModule,
	"pom.xml":          mavenModule,
	"requirements.txt": listedBy(`(?m)^([A-Za-z0-9][\w.-]*)`),
	"Gemfile":          listedBy(`(?m)^\s*gem\s+["']([^"']+)`),
	"build.gradle":     listedBy(`["'][\w.-]+:([\w.-]+):[^"']*["']`),
	"build.gradle.kts": listedBy(`"[\w.-]+:([\w.-]+):[^"]*"`),
}

// modules describes the modules that contain a changed file.
func modules(tree diff.Tree, paths, changed []string) []module {
	const most, limit = 12, 1 << 20
	dirs := ancestors(changed)
	var found []module
	for _, file := range paths {
		read := manifests[path.Base(file)]
		if read == nil || len(found) == most || !slices.Contains(dirs, path.Dir(file)) {
			continue
		}
		data, _ := tree.Read(file, limit)
		m := read([]byte(typed.Text(data)))
		m.manifest = file
		found = append(found, m)
	}
	return found
}

func goModule(data []byte) module {
	m := module{name: modfile.ModulePath(data)}
	if file, err := modfile.ParseLax("go.mod", data, nil); err == nil {
		for _, need := range file.Require {
			if !need.Indirect {
				m.needs = append(m.needs, need.Mod.Path)
			}
		}
	}
	return m
}

func jsonModule(data []byte) module {
	var file struct {
		Name                  string
		Dependencies, Require map[string]any
	}
	_ = json.Unmarshal(data, &file)
	return module{name: file.Name, needs: append(keys(file.Dependencies), keys(file.Require)...)}
}

func tomlModule(data []byte) module {
	var file struct {
		Package      struct{ Name string }
		Dependencies map[string]any
		Project      struct {
			Name         string
			Dependencies []string
		}
	}
	_ = toml.Unmarshal(data, &file)
	python := manifestNames(`(?m)^([\w.-]+)`, strings.Join(file.Project.Dependencies, "\n"))
	return module{name: cmp.Or(file.Package.Name, file.Project.Name), needs: append(keys(file.Dependencies), python...)}
}

func mavenModule(data []byte) module {
	var file struct {
		Name  string   `xml:"artifactId"`
		Needs []string `xml:"dependencies>dependency>artifactId"`
	}
	_ = xml.Unmarshal(data, &file)
	return module{name: file.Name, needs: file.Needs}
}

func listedBy(pattern string) func([]byte) module {
	return func(data []byte) module { return module{needs: manifestNames(pattern, string(data))} }
}

func manifestNames(pattern, text string) []string {
	var names []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

func keys(m map[string]any) []string { return slices.Sorted(maps.Keys(m)) }
