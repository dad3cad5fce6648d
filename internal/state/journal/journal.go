// Package journal records the life of a change in a store: a numbered series of
// events, each written with create-if-absent, and the reports that they name.
// Taking the next number is the only lock there is.
package journal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lensgate/lensgate/internal/state/store"
)

// A Journal is the record of one change. It reads each event and each report from the
// store once, and is safe for concurrent use.
type Journal struct {
	store   store.Store
	prefix  string
	renames RenameSource // nil where no repository is at hand

	mu        sync.Mutex
	series    map[string]*series // by prefix: its own, and those of its former names
	reports   map[string][]byte  // by id
	writable  bool               // whether its own series has been read, and records every rename
	isCounted func(Event) bool   // whether an event takes effect; nil if all do
}

// Open returns the journal of a change. repository is "" in a store that only
// one repository uses, so that renaming it loses nothing.
func Open(s store.Store, repository, change string) *Journal {
	return OpenLocal(s, repository, change, nil)
}

// OpenLocal is [Open] for a repository on this machine, whose branches may have been renamed.
func OpenLocal(s store.Store, repository, change string, renames RenameSource) *Journal {
	return newJournal(s, repositoryPrefix(repository)+slug(change)+"/", renames.once())
}

func newJournal(s store.Store, prefix string, renames RenameSource) *Journal {
	return &Journal{store: s, prefix: prefix, renames: renames, series: map[string]*series{}, reports: map[string][]byte{}}
}

// Branch names the change of a branch.
func Branch(name string) string { return "branch " + name }

// PullRequest names the change of a pull request.
func PullRequest(number int) string { return fmt.Sprint("pull ", number) }

func repositoryPrefix(repository string) string {
	if repository == "" {
		return "changes/local/"
	}
	return "changes/" + slug(strings.ToLower(repository)) + "/"
}

var unsafeInKey = regexp.MustCompile(`[^a-z0-9]+`)

// slug turns a name into a part of a key that a person can read. Its hash keeps
// feat/x, feat-x and Feat/X apart on any file system.
func slug(name string) string {
	plain := unsafeInKey.ReplaceAllString(strings.ToLower(name), "-")
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.40s-%x", plain, sum[:6])
}

// All returns the journal of every change of a repository. renames may be nil.
func All(ctx context.Context, s store.Store, repository string, renames RenameSource) ([]*Journal, error) {
	return listJournals(ctx, s, repositoryPrefix(repository), repository, renames)
}

// AllInStore returns every journal in a store. The renames are those of the repository named.
func AllInStore(ctx context.Context, s store.Store, repository string, renames RenameSource) ([]*Journal, error) {
	return listJournals(ctx, s, "changes/", repository, renames)
}

// listJournals returns the journals whose keys start with root. The renames apply to those of the repository named.
func listJournals(ctx context.Context, s store.Store, root, repository string, source RenameSource) ([]*Journal, error) {
	keys, err := s.List(ctx, root)
	if err != nil {
		return nil, err
	}
	var prefixes []string
	for _, key := range keys {
		prefix, isFirstEvent := strings.CutSuffix(key, eventKey("", 1))
		if isFirstEvent {
			prefixes = append(prefixes, prefix)
		}
	}
	// A renamed branch has a history before it has an event of its own.
	source = source.once()
	renames, err := source.list(ctx)
	if err != nil {
		return nil, err
	}
	local := repositoryPrefix(repository)
	for _, r := range renames {
		prefixes = append(prefixes, local+branchFolder(r.To)+"/")
	}
	slices.Sort(prefixes)
	var journals []*Journal
	for _, prefix := range slices.Compact(prefixes) {
		if strings.HasPrefix(prefix, local) {
			journals = append(journals, newJournal(s, prefix, source))
		} else {
			journals = append(journals, newJournal(s, prefix, nil))
		}
	}
	return journals, nil
}

const idTime = "20060102-150405"

// NewID returns an id for a review. Ids sort by time.
func NewID() string {
	return time.Now().UTC().Format(idTime) + "-" + strings.ToLower(rand.Text()[:6])
}

// Append records an event.
func (j *Journal) Append(ctx context.Context, e Event) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.prepareToWrite(ctx); err != nil {
		return err
	}
	return j.seriesAt(j.prefix).append(ctx, Encode(e))
}

func (j *Journal) seriesAt(prefix string) *series {
	if j.series[prefix] == nil {
		j.series[prefix] = &series{store: j.store, prefix: prefix}
	}
	return j.series[prefix]
}

// folder is the name of the change's folder.
func (j *Journal) folder() string { return path.Base(j.prefix) }

// siblingPrefix returns the prefix of another change of the same repository.
func (j *Journal) siblingPrefix(folder string) string {
	return strings.TrimSuffix(j.prefix, j.folder()+"/") + folder + "/"
}

func branchFolder(name string) string { return slug(Branch(name)) }
