package pipeline

import (
	"maps"
	"path"
	"slices"

	"github.com/lensgate/lensgate/diff"
)

// strayConfigs lists the config files in the subfolders above a changed file. Whoever
// wrote one expects it to apply there, but only the root's is read.
func (req *Request) strayConfigs(change *diff.Change) (files []string) {
	if change.Head == nil {
		return nil
	}
	folders := map[string]bool{}
	for _, f := range change.Files {
		for dir := path.Dir(f.Path); dir != "." && dir != "/" && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		for _, file := range []string{dir + "/.lensgate.yml", dir + "/.lensgate.yaml"} {
			if _, err := change.Head.Read(file, 1); err == nil && file != req.ConfigFile {
				files = append(files, file)
			}
		}
	}
	return files
}
