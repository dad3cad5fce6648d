package track

import (
	"testing"
)

func TestABlockerFollowsItsFilesWholeTextToAnotherFile(t *testing.T) {
	for _, test := range []struct {
		name string
		head files
		want string
	}{
		{"a stub takes its old name", files{"a.go": filler("a", 1), "b.go": other, "c.go": average}, "open c.go:6"},
		{"it replaces another file", files{"b.go": average}, "open b.go:6"},
		{"two files swap names", files{"a.go": other, "b.go": average}, "open b.go:6"},
	} {
		c := newChange(t)
		c.head["a.go"] += "draft()\n"
		c.review("bugs", blocker())
		c.head["a.go"] = average
		c.review("bugs", blocker())
		c.head = test.head
		c.review("bugs")
		c.want(test.name, test.want)
	}
}
