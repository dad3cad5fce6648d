package forge

import (
	"context"
	"regexp"
)

// People is a forge that can say who did what, and who owns which files. Limiting who
// may override the gate needs it.
type People interface {
	// Pushers returns the logins of all who pushed to a pull request's branch.
	Pushers(ctx context.Context, number int) ([]string, error)
	// Labeller returns who last put a label on a pull request, and when.
	Labeller(ctx context.Context, number int, label string) (Labelling, error)

	// OwnerFiles lists the places of the CODEOWNERS file. The first that exists counts.
	OwnerFiles() []string
	// ParseOwners reads that file's text, whose lines end in "\n".
	ParseOwners(text string) Owners
	// IsOwner reports whether a user is, or belongs to, an owner as that file names it. It
	// returns an error, and not false, if the forge will not say.
	IsOwner(ctx context.Context, login, owner string) (bool, error)
}

// A Person is an account on a forge.
type Person struct {
	Login string
	Bot   bool
}

// A Labelling is the setting of a label.
type Labelling struct {
	Person
	Moment
}

// Owners returns the owners of a file as groups, of each of which one must agree. A file
// that nobody owns has no group.
type Owners func(path string) [][]string

var ownerWord = regexp.MustCompile(`(?:\\.|[^\s\\])+`)

// OwnerWords splits a line of CODEOWNERS at the white space that has no backslash before it.
func OwnerWords(line string) []string { return ownerWord.FindAllString(line, -1) }
