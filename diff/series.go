package diff

import (
	"cmp"
	"strings"
)

// series gathers file sections so that each path appears once. A path comes
// twice when its type changed, which git writes as a deletion and an addition,
// or when several commits of a patch series touch it.
type series struct {
	files     []*File
	byPath    map[string]*File
	revisions map[*File]int
}

func (s *series) add(next *File) {
	if s.byPath == nil {
		s.byPath, s.revisions = map[string]*File{}, map[*File]int{}
	}
	f := s.byPath[next.Path]
	if f == nil {
		s.files = append(s.files, next)
		s.byPath[next.Path] = next
		return
	}

	switch {
	case f.Kind == Deleted && next.Kind == Added && fileType(f.OldMode) != fileType(next.NewMode):
		f.Kind = TypeChanged
	case f.Kind == Deleted:
		f.Kind = Modified
		s.revisions[f]++
	case next.Kind == Deleted:
		f.Kind = Deleted
		s.revisions[f]++
	default:
		s.revisions[f]++
	}
	for _, h := range next.Hunks {
		h.Revision = s.revisions[f]
		f.Hunks = append(f.Hunks, h)
	}
	f.NewMode, f.NewBlob = cmp.Or(next.NewMode, f.NewMode), next.NewBlob
	f.Opaque = f.Opaque || next.Opaque
	f.Encoding, f.Warning = cmp.Or(next.Encoding, f.Encoding), cmp.Or(next.Warning, f.Warning)
	if !strings.Contains(f.Note, next.Note) {
		f.Note = strings.TrimPrefix(f.Note+"; "+next.Note, "; ")
	}
	f.Omitted = append(f.Omitted, next.Omitted...)
	f.Added += next.Added
	f.Deleted += next.Deleted
	f.Size += next.Size
	f.Digest = digest(f.Digest, next.Digest)
}

// fileType is the part of a mode that tells a file, a link and a submodule apart.
func fileType(mode string) string { return mode[:min(len(mode), 2)] }
