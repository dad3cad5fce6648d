package overrides

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/typed"
)

// largestOwnersFile is the most bytes of a CODEOWNERS file.
const largestOwnersFile = 3 << 20

// A share is a part of a change that one of some owners must agree to.
type share struct {
	file   string   // the first of its files
	owners []string // none if nobody owns them
}

func (s share) whoCan() string {
	if len(s.owners) == 0 {
		return fmt.Sprintf("%s, since %s has no code owner", anyOtherWriter, s.file)
	}
	return fmt.Sprintf("a code owner of %s (%s)", s.file, strings.Join(s.owners, ", "))
}

// shares divides files by their owners. There are none unless owners matter.
func (a *Authority) shares(files []string) ([]share, error) {
	if !a.rules.CodeOwners {
		return nil, nil
	}
	if a.owners == nil {
		owners, err := a.readOwners()
		a.owners = &answer[forge.Owners]{owners, err}
	}
	if a.owners.err != nil {
		return nil, a.owners.err
	}
	if len(files) == 0 {
		return []share{{file: "the change"}}, nil
	}
	var shares []share
	seen := map[string]bool{}
	for _, file := range files {
		groups := a.owners.value(file)
		if len(groups) == 0 {
			groups = [][]string{nil}
		}
		for _, owners := range groups {
			key := strings.Join(owners, " ")
			if !seen[key] {
				seen[key] = true
				shares = append(shares, share{file: file, owners: owners})
			}
		}
	}
	return shares, nil
}

func (a *Authority) readOwners() (forge.Owners, error) {
	places := a.people.OwnerFiles()
	for _, place := range places {
		data, err := a.base.Read(place, largestOwnersFile+1)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, fmt.Errorf("review.overrides needs %s of the base branch, and that could not be read: %w", place, err)
		case len(data) > largestOwnersFile:
			return nil, refuse("%s is larger than 3 MB, so nobody may override the gate; shorten it on the base branch", place)
		}
		return a.people.ParseOwners(typed.Text(data)), nil
	}
	return nil, refuse("review.overrides asks for code owners, and the base branch names none; add one of %s there",
		strings.Join(places, ", "))
}

// checkShare returns nil if a person may speak for a share.
func (a *Authority) checkShare(ctx context.Context, login string, s share) error {
	if len(s.owners) == 0 {
		return a.checkNotAuthor(ctx, login)
	}
	var unknown error
	for _, owner := range s.owners {
		key := membership{login, owner}
		isOwner, asked := a.memberships[key]
		if !asked {
			isOwner.value, isOwner.err = a.people.IsOwner(ctx, login, owner)
			a.memberships[key] = isOwner
		}
		if isOwner.err != nil {
			unknown = fmt.Errorf("it takes %s, and whether %s is one could not be checked: %w", s.whoCan(), login, isOwner.err)
		} else if isOwner.value {
			return nil
		}
	}
	if unknown != nil {
		return unknown
	}
	return refuse("by review.overrides, it takes %s, which %s is not", s.whoCan(), login)
}
