//go:build cgo

package syntax

import (
	"path"
	"slices"

	grammarOf "github.com/smacker/go-tree-sitter/rust"
)

func rust() *Language {
	return &Language{
		Extensions: []string{".rs"}, Family: "rust", Nested: true, Reexports: true,
		parse: grammar{language: grammarOf.GetLanguage, queries: []string{"rust"}}.parser(),
		Home: func(file, _ string) string {
			if slices.Contains([]string{"lib.rs", "main.rs", "mod.rs"}, path.Base(file)) {
				return path.Dir(file)
			}
			return withoutExtension(file)
		},
		Root: rustRoot,
	}
}

func rustRoot(repo Layout, file, home, name string) string {
	switch name {
	case "self":
		return home
	case "super":
		return path.Dir(home)
	case "crate":
		dir := path.Dir(file)
		for dir != "." && !isCrateRoot(repo, dir) {
			dir = path.Dir(dir)
		}
		return dir
	}
	if dir, ok := repo.Packages("Cargo.toml")[name]; ok {
		return path.Join(dir, "src")
	}
	return path.Join(rustRoot(repo, file, home, "crate"), name) // as paths were written until 2018
}

// isCrateRoot reports whether a folder holds the top module of a crate.
func isCrateRoot(repo Layout, dir string) bool {
	return repo.Has(dir+"/lib.rs") || repo.Has(dir+"/main.rs") || repo.Has(path.Join(path.Dir(dir), "Cargo.toml"))
}
