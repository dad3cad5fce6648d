package giteatest

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

// A Repo is a private repository on the server.
type Repo struct {
	*Server
	Name string // with its owner's
	// Author is Writer's clone. Its remote origin is the repository.
	Author *gittest.Repo
	t      testing.TB
}

// NewRepo makes a repository whose branch main has one commit, with pairs of a path and its content.
func (s *Server) NewRepo(t testing.TB, files ...string) *Repo {
	t.Helper()
	name := fmt.Sprint("shop-", s.repositories.Add(1))
	s.Call(t, Owner, "POST /user/repos", Object{"name": name, "private": true, "default_branch": "main"}, nil)
	r := &Repo{Server: s, Name: Owner + "/" + name, Author: gittest.New(t), t: t}
	for login, permission := range map[string]string{Bot: "write", Writer: "write", Reader: "read"} {
		r.Do(Owner, "PUT /collaborators/"+login, Object{"permission": permission}, nil)
	}
	r.Author.Git("remote", "add", "origin", s.GitURL(Writer, r.Name))
	r.Author.Commit(files...)
	r.Author.Git("push", "--quiet", "origin", "main")
	r.Await("the first push", func() bool {
		var repository struct{ Empty bool }
		r.Do(Owner, "GET ", nil, &repository)
		return !repository.Empty
	})
	return r
}

// GitURL is a repository's address, with an account's token in it.
func (s *Server) GitURL(login, repository string) string {
	return strings.Replace(s.URL, "://", "://"+login+":"+s.Tokens[login]+"@", 1) + "/" + repository + ".git"
}

func (r *Repo) route(route string) string { return strings.Replace(route, " ", " /repos/"+r.Name, 1) }

// Do is [Server.Call] with a route below the repository's, such as "GET /pulls/1".
func (r *Repo) Do(login, route string, body, into any) {
	r.t.Helper()
	r.Call(r.t, login, r.route(route), body, into)
}

// Await waits for what the server does in the background.
func (r *Repo) Await(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("gave up waiting for " + what)
		}
	}
}

// A Pull is an open pull request against main.
type Pull struct {
	*Repo
	Number       int
	Branch, Head string
	remote       string
}

// Propose commits files on a new branch from main, and opens a pull request as Writer.
func (r *Repo) Propose(branch string, files ...string) *Pull {
	r.t.Helper()
	return r.propose(Writer, "origin", branch, branch, files)
}

// ProposeFromFork is [Repo.Propose] as Reader, from a fork.
func (r *Repo) ProposeFromFork(branch string, files ...string) *Pull {
	r.t.Helper()
	var fork struct {
		Name string `json:"full_name"`
	}
	r.Do(Reader, "POST /forks", Object{}, &fork)
	return r.propose(Reader, r.GitURL(Reader, fork.Name), Reader+":"+branch, branch, files)
}

func (r *Repo) propose(login, remote, source, branch string, files []string) *Pull {
	r.t.Helper()
	r.Author.Git("checkout", "--quiet", "-b", branch, "main")
	head := r.Author.Commit(files...)
	r.Author.Git("push", "--quiet", remote, branch)
	var pull struct{ Number int }
	r.Do(login, "POST /pulls", Object{"title": "Change the shop", "head": source, "base": "main"}, &pull)
	return &Pull{Repo: r, Number: pull.Number, Branch: branch, Head: head, remote: remote}
}

// Push commits files on the pull request's branch, and pushes them.
func (p *Pull) Push(files ...string) {
	p.t.Helper()
	p.Author.Git("checkout", "--quiet", p.Branch)
	p.Author.Commit(files...)
	p.ForcePush()
}

// ForcePush pushes the branch as it is in the clone, and waits until the pull request has followed.
func (p *Pull) ForcePush() {
	p.t.Helper()
	p.Head = strings.TrimSpace(p.Author.Git("rev-parse", p.Branch))
	p.Author.Git("push", "--quiet", "--force", p.remote, p.Branch)
	p.Await("the pull request to follow its branch", func() bool {
		_, timeline := p.Try(p.t, Owner, p.route(fmt.Sprintf("GET /issues/%d/timeline", p.Number)), nil)
		return bytes.Contains(timeline, []byte(p.Head+`\"]`)) && strings.HasPrefix(
			p.Author.Git("ls-remote", "origin", fmt.Sprintf("refs/pull/%d/head", p.Number)), p.Head)
	})
}

// Comment writes on the pull request, and returns the comment as the API does.
func (p *Pull) Comment(login, body string) (comment Object) {
	p.t.Helper()
	p.Do(login, fmt.Sprintf("POST /issues/%d/comments", p.Number), Object{"body": body}, &comment)
	return comment
}

// Status returns the state and the text of one of the head's statuses, or "" if it has none of that name.
func (p *Pull) Status(name string) (state, text string) {
	p.t.Helper()
	var combined struct {
		Statuses []struct{ Context, Status, Description string }
	}
	p.Do(Owner, "GET /commits/"+p.Head+"/status", nil, &combined)
	for _, status := range combined.Statuses {
		if status.Context == name {
			return status.Status, status.Description
		}
	}
	return "", ""
}

// Protect has main require a status.
func (r *Repo) Protect(status string) {
	r.t.Helper()
	rule := Object{"rule_name": "main", "enable_status_check": true, "status_check_contexts": []string{status}}
	r.Do(Owner, "POST /branch_protections", rule, nil)
}

// Merge tries to merge as Writer, and returns the server's refusal, or "".
func (p *Pull) Merge() (refusal string) {
	p.t.Helper()
	p.Await("the check for conflicts", func() bool {
		status, answer := p.Try(p.t, Writer, p.route(fmt.Sprintf("POST /pulls/%d/merge", p.Number)), Object{"Do": "merge"})
		refusal = ""
		if status != http.StatusOK {
			refusal = fmt.Sprintf("%d %s", status, answer)
		}
		return !strings.Contains(refusal, "try again later")
	})
	return refusal
}

// Hook has the server deliver every event to a loopback address, signed with a secret.
func (r *Repo) Hook(url, secret string) {
	r.t.Helper()
	r.Do(Owner, "POST /hooks", Object{
		"type": "gitea", "active": true, "events": []string{"push", "pull_request", "issue_comment"},
		"config": Object{"url": url, "content_type": "json", "secret": secret},
	}, nil)
}
