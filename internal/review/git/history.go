package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
)

// A LogEntry is a commit. A merge has no edits.
type LogEntry struct {
	ID      string
	Parents []string
	// Lead is the first line of the message's body.
	Subject, Lead string
	At, ParentAt  time.Time
	Edits         []Edit
}

// An Edit is what a commit did to one path. A rename is two.
type Edit struct {
	Path, Blob string
	Added      int
	Removes    bool
}

// Outcome returns a key that is the same for two sets of edits that leave the same content in the same files.
func Outcome(edits []Edit) string {
	var b strings.Builder
	for _, e := range edits {
		b.WriteString(e.Path + "\x00" + e.Blob)
	}
	return b.String()
}

var editOptions = strings.Fields("diff-tree -r -z --raw --numstat --no-renames --no-textconv --no-ext-diff --no-abbrev")

// revList returns the commits that git rev-list selects with some arguments, without their edits.
func (r *Repo) revList(ctx context.Context, args ...string) (log []*LogEntry, err error) {
	command := []string{"rev-list", "--encoding=UTF-8", "--format=%x00%H%x00%P%x00%s%x00%b%x00%ct%x00"}
	out, err := r.run(ctx, slices.Concat(command, args, []string{"--"})...)
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 6) {
		if len(fields) < 6 {
			break
		}
		lead, _, _ := strings.Cut(strings.TrimSpace(fields[4]), "\n")
		at, _ := strconv.ParseInt(fields[5], 10, 64)
		log = append(log, &LogEntry{
			ID: fields[1], Parents: strings.Fields(fields[2]),
			Subject: diff.Text(fields[3]), Lead: diff.Text(lead), At: time.Unix(at, 0).UTC(),
		})
	}
	return log, err
}

// FirstParents returns the last n commits of a branch's first-parent history that have a parent, newest
// first and without their edits.
func (r *Repo) FirstParents(ctx context.Context, tip string, n int) ([]*LogEntry, error) {
	line, err := r.revList(ctx, "--first-parent", fmt.Sprint("--max-count=", n+1), tip)
	for i := 1; i < len(line); i++ {
		line[i-1].ParentAt = line[i].At
	}
	return line[:max(len(line)-1, 0)], err
}

// Title is the subject or, for a merge whose body opens with one, that title.
func (e *LogEntry) Title() string {
	if strings.HasPrefix(e.Subject, "Merge ") && e.Lead != "" {
		return e.Lead
	}
	return e.Subject
}

// Log returns the commits that head has and base lacks, parents first.
func (r *Repo) Log(ctx context.Context, base, head string) ([]*LogEntry, error) {
	log, err := r.revList(ctx, "--reverse", "--topo-order", r.revisionRange(base, head))
	byID := map[string]*LogEntry{}
	var ids strings.Builder
	for _, commit := range log {
		byID[commit.ID] = commit
		ids.WriteString(commit.ID + "\n")
	}
	if err != nil || len(log) == 0 {
		return nil, err
	}
	out, err := r.runWithInput(ctx, ids.String(), append(slices.Clone(editOptions), "--stdin", "--root")...)
	readEdits(out, &LogEntry{}, byID)
	return log, err
}

// revisionRange returns "base..head", or head alone if base is the empty tree.
func (r *Repo) revisionRange(base, head string) string {
	if base == r.EmptyTree {
		return head
	}
	return base + ".." + head
}

// Edits compares two commits.
func (r *Repo) Edits(ctx context.Context, from, to string) ([]Edit, error) {
	out, err := r.run(ctx, append(slices.Clone(editOptions), from, to, "--")...)
	var all LogEntry
	readEdits(out, &all, nil)
	return all.Edits, err
}

// readEdits parses the output of diff-tree, which gives for each commit its id, a raw row for each file, and
// then the files' line counts in the same order. Edits go to commit until an id in byID names another.
func readEdits(out string, commit *LogEntry, byID map[string]*LogEntry) {
	fields, counted := strings.Split(out, "\x00"), 0
	for i := 0; i < len(fields); i++ {
		field := fields[i]
		switch {
		case byID[field] != nil:
			commit, counted = byID[field], 0
		case strings.HasPrefix(field, ":") && i+1 < len(fields):
			i++
			facts := strings.Fields(field) // :OLD-MODE NEW-MODE OLD-BLOB NEW-BLOB STATUS
			commit.Edits = append(commit.Edits, Edit{Path: diff.Text(fields[i]), Blob: facts[3], Removes: facts[4] == "D"})
		case field != "" && counted < len(commit.Edits):
			added, _, _ := strings.Cut(field, "\t")
			commit.Edits[counted].Added, _ = strconv.Atoi(added) // a binary file has none
			counted++
		}
	}
}

// A Stretch is Count lines of a file from First on, which Commit wrote in Path from line Origin on.
type Stretch struct {
	Commit, Path         string
	First, Origin, Count int
}

// Blame says which commit after base wrote each stretch of a file at head. With
// firstParents, a merge is taken to have written what it brought in.
func (r *Repo) Blame(ctx context.Context, base, head, path string, firstParents bool, visit func(Stretch)) error {
	args := []string{"blame", "--incremental", "--no-textconv", "--ignore-revs-file=", "--indent-heuristic"}
	if firstParents {
		args = append(args, "--first-parent")
	}
	out, err := r.run(ctx, append(args, r.revisionRange(base, head), "--", path)...)
	var s Stretch
	for line := range strings.SplitSeq(out, "\n") {
		if name, ok := strings.CutPrefix(line, "filename "); ok { // This is the last line about a stretch.
			if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
				name = plain
			}
			s.Path = diff.Text(name)
			visit(s)
		} else if strings.IndexByte(line, ' ') == len(head) { // The first line starts with a commit id.
			_, _ = fmt.Sscan(line, &s.Commit, &s.Origin, &s.First, &s.Count)
		}
	}
	return err
}

// A Ref is a branch or a tag. A remote-tracking branch has the name that it has there.
type Ref struct {
	Full, Name, Commit string
	Tag                bool
}

// Refs lists the branches and tags, newest first.
func (r *Repo) Refs(ctx context.Context) (refs []Ref, err error) {
	out, err := r.run(ctx, "for-each-ref", "--sort=refname", "--sort=-creatordate",
		"--format=%(refname) %(objectname) %(*objectname) %(symref)", "refs/heads", "refs/remotes", "refs/tags")
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		full, object, tagged, symbolicTarget := fields[0], fields[1], fields[2], fields[3]
		parts := strings.SplitN(full, "/", 3) // refs/KIND/NAME
		ref := Ref{Full: full, Name: diff.Text(parts[2]), Commit: cmp.Or(tagged, object), Tag: parts[1] == "tags"}
		if parts[1] == "remotes" {
			_, ref.Name, _ = strings.Cut(ref.Name, "/")
		}
		if symbolicTarget == "" {
			refs = append(refs, ref)
		}
	}
	return refs, err
}

// Unmerged returns the full names of the refs that have commits which head lacks.
func (r *Repo) Unmerged(ctx context.Context, head string) (map[string]bool, error) {
	out, err := r.run(ctx, "for-each-ref", "--no-merged="+head, "--format=%(refname)")
	names := map[string]bool{}
	for name := range strings.FieldsSeq(out) {
		names[name] = true
	}
	return names, err
}

// BranchedFrom returns the branch that another was cut from, and where, if the reflogs say.
func (r *Repo) BranchedFrom(ctx context.Context, branch string) (parent, start string) {
	reflog := func(ref string) string {
		out, _ := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
		return out
	}
	log := reflog("refs/heads/" + branch)
	start, parent, _ = strings.Cut(log[strings.LastIndexByte(log, '\n')+1:], " branch: Created from ")
	if parent == "HEAD" {
		parent = ""
		for line := range strings.Lines(reflog("HEAD") + "\n") {
			rest, ok := strings.CutPrefix(line, start+" checkout: moving from ")
			if ok && strings.HasSuffix(rest, " to "+branch+"\n") {
				parent, _, _ = strings.Cut(rest, " ")
			}
		}
	}
	parent = strings.TrimPrefix(strings.TrimPrefix(parent, "refs/heads/"), "refs/remotes/")
	if strings.HasPrefix(start, parent) {
		return "", "" // it was cut from a commit
	}
	return parent, start
}
