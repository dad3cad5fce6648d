package agent

import (
	"fmt"

	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/review/shorten"
)

// leftOutWarning names the files of the checked-out branch's work that the call's change lacks,
// or has only in part. It is "" if there are none, or if the change is other work altogether.
// what names the call's result in the sentence, as in "this review".
func (c call) leftOutWarning(what string) string {
	if c.target.Kind == git.KindWork || c.target.Aside || c.Repo.Root == "" || c.Branch != c.Workspace.Branch(c) {
		return ""
	}
	files, err := c.filesLeftOut()
	switch {
	case err != nil:
		return fmt.Sprintf("some of the branch's work may be left out: %v", err)
	case len(files) == 0:
		return ""
	}
	return fmt.Sprintf("this %s leaves out work in %s; set work to true to take it all in", what, shorten.List(files))
}

func (c call) filesLeftOut() (files []string, err error) {
	target, err := c.Work(c)
	if err != nil {
		return nil, err
	}
	work, err := c.Engine().Subject(c, target)
	if err != nil {
		return nil, err
	}
	chosen, err := c.Engine().Subject(c, c.target)
	if err != nil {
		return nil, err
	}
	digests := map[string]string{}
	for _, f := range chosen.Files {
		digests[f.Path] = f.Digest
	}
	for _, f := range work.Files {
		if digests[f.Path] != f.Digest {
			files = append(files, f.Path)
		}
	}
	return files, nil
}
