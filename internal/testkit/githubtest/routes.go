package githubtest

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Bot is the login that the server's token acts as.
const Bot = "github-actions[bot]"

// repo is the start of most paths, with the space that follows a method.
const repo = " /repos/{owner}/{repo}/"

var notFound = Object{"message": "Not Found"}

func (s *Server) routes() map[string]handler {
	routes := map[string]handler{
		"GET /user": func(c call) (int, any) {
			if c.byPerson() {
				return http.StatusOK, Object{"login": Person}
			}
			return http.StatusForbidden, Object{"message": "Resource not accessible by integration"}
		},
		"POST" + repo + "check-runs":                     s.createCheck,
		"PATCH" + repo + "check-runs/{check_run_id}":     s.updateCheck,
		"GET" + repo + "commits/{ref}/check-runs":        s.listChecks,
		"GET" + repo + "pulls":                           s.listPulls,
		"GET" + repo + "pulls/{pull_number}":             s.pull,
		"PATCH" + repo + "pulls/{pull_number}":           s.pull,
		"GET" + repo + "contents/{path...}":              s.contents,
		"GET" + repo + "actions/runs/{run_id}/artifacts": s.listArtifacts,

		"GET" + repo + "compare/{basehead}": s.compare,
		"GET" + repo + "installation":       s.asApp(func(call) (int, any) { return http.StatusOK, Object{"id": 1} }),
		"POST /app/installations/{installation_id}/access_tokens": s.asApp(func(c call) (int, any) {
			repositories, _ := c.body["repositories"].([]any)
			if len(repositories) != 1 {
				return s.refuse("a token for more than the one repository: %v", c.body)
			}
			return http.StatusCreated, Object{"token": Token}
		}),
		"POST" + repo + "statuses/{sha}": s.setStatus,
		"PUT" + repo + "pulls/{pull_number}/reviews/{review_id}/dismissals": func(c call) (int, any) {
			byID(s.Reviews, c.number("review_id"))["state"] = "DISMISSED"
			return http.StatusOK, Object{}
		},
		"GET" + repo + "collaborators/{username}/permission": func(c call) (int, any) {
			level := s.Permissions[c.PathValue("username")]
			if level != "" {
				return http.StatusOK, Object{"permission": level}
			}
			return http.StatusNotFound, notFound
		},
		"GET" + repo + "actions/artifacts/{artifact_id}/{archive_format}": func(c call) (int, any) {
			c.ResponseWriter.Header().Set("Location", s.URL+"/storage/"+c.PathValue("artifact_id"))
			return http.StatusFound, nil
		},
	}
	maps.Copy(routes, s.commentRoutes())
	maps.Copy(routes, s.reviewRoutes())
	maps.Copy(routes, s.peopleRoutes())
	return routes
}

func (s *Server) setStatus(c call) (int, any) {
	text := fmt.Sprint(c.body["description"])
	if len(text) > 140 || strings.ContainsFunc(text, func(r rune) bool { return r > 0xFFFF }) {
		return s.refuse("the description %q", text)
	}
	s.Statuses = append(s.Statuses, overlay(Object{"sha": c.PathValue("sha")}, c.body))
	return http.StatusCreated, c.body
}

// States returns the states that a status of a commit has had, and its last description.
func (s *Server) States(commit, name string) (states []string, text string) {
	s.Edit(func() {
		for _, status := range s.Statuses {
			if status["sha"] == commit && status["context"] == name {
				states = append(states, fmt.Sprint(status["state"]))
				text = fmt.Sprint(status["description"])
			}
		}
	})
	return states, text
}

// asApp admits only a JWT that AppKey signed.
func (s *Server) asApp(handle handler) handler {
	return func(c call) (int, any) {
		signed := strings.TrimPrefix(c.Request.Header.Get("Authorization"), "Bearer ")
		appKey := func(*jwt.Token) (any, error) { return s.AppKey, nil }
		if _, err := jwt.Parse(signed, appKey, jwt.WithExpirationRequired()); err != nil {
			return http.StatusUnauthorized, Object{"message": err.Error()}
		}
		return handle(c)
	}
}

func (s *Server) compare(c call) (int, any) {
	git := func(args ...string) ([]string, error) {
		dir := s.Dir(c.PathValue("owner") + "/" + c.PathValue("repo"))
		out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
		return strings.Fields(string(out)), err
	}
	base, head, _ := strings.Cut(c.PathValue("basehead"), "...")
	fork, err := git("merge-base", base, head)
	if err != nil {
		return http.StatusNotFound, Object{"message": "No common ancestor between " + base + " and " + head + "."}
	}
	ids, _ := git("rev-list", "--reverse", "--max-count=250", base+".."+head)
	commits := []Object{}
	for _, id := range ids {
		commits = append(commits, Object{"sha": id, "commit": Object{"message": "A commit"}})
	}
	return http.StatusOK, Object{"merge_base_commit": Object{"sha": fork[0]}, "commits": commits}
}

func (s *Server) createCheck(c call) (int, any) {
	if c.byPerson() {
		return http.StatusForbidden, Object{"message": "You must authenticate via a GitHub App."}
	}
	check := Object{
		"id": len(s.Checks) + 1, "app": Object{"id": 15368, "slug": "github-actions"},
		"started_at": time.Now().UTC().Format(time.RFC3339),
		"repository": c.PathValue("owner") + "/" + c.PathValue("repo"), "annotations": []any{},
	}
	maps.Copy(check, c.body)
	s.Checks = append(s.Checks, check)
	return http.StatusCreated, check
}

func (s *Server) updateCheck(c call) (int, any) {
	check := s.Checks[c.number("check_run_id")-1]
	output, _ := c.body["output"].(Object)
	annotations, _ := output["annotations"].([]any)
	if len(annotations) > 50 || len(fmt.Sprint(output["summary"])) > 65535 || len(fmt.Sprint(output["text"])) > 65535 {
		return s.refuse("%d annotations, or a summary or text that is too long", len(annotations))
	}
	for _, a := range annotations {
		a := a.(Object)
		if len(fmt.Sprint(a["title"])) > 255 || len(fmt.Sprint(a["message"])) > 64<<10 || a["start_line"].(float64) < 1 {
			return s.refuse("the annotation %.200v", a)
		}
	}
	delete(output, "annotations")
	maps.Copy(check, c.body)
	check["annotations"] = append(check["annotations"].([]any), annotations...)
	return http.StatusOK, check
}

func (s *Server) listChecks(c call) (int, any) {
	checks := slices.DeleteFunc(slices.Clone(s.Checks), func(check Object) bool {
		return check["head_sha"] != c.PathValue("ref") || check["name"] != c.URL.Query().Get("check_name")
	})
	if c.URL.Query().Get("filter") != "all" {
		checks = checks[max(len(checks)-1, 0):]
	}
	return http.StatusOK, Object{"total_count": len(checks), "check_runs": c.page(checks)}
}

// SetPull opens a pull request, or lays fields over it, and returns a copy.
func (s *Server) SetPull(number int, fields Object) Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Pulls[number] == nil {
		s.Pulls[number] = overlay(s.Payload("pull_request", nil)["pull_request"].(Object), Object{
			"number": number, "state": "open", "draft": false, "labels": []Object{},
			"user": Object{"login": "author", "type": "User"},
			"head": Object{"ref": "topic", "repo": Object{"full_name": Repository}},
			"base": Object{"ref": "main", "repo": Object{"full_name": Repository}},
		})
	}
	return overlay(Object{}, overlay(s.Pulls[number], fields))
}

func (s *Server) listPulls(c call) (int, any) {
	var pulls []Object
	for _, pull := range s.Pulls {
		head, wanted := fmt.Sprint(c.PathValue("owner"), ":", pull["head"].(Object)["ref"]), c.URL.Query().Get("head")
		if (wanted == "" || wanted == head) && (pull["state"] == "open" || c.URL.Query().Get("state") == "all") {
			pulls = append(pulls, pull)
		}
	}
	return http.StatusOK, c.page(pulls)
}

func (s *Server) pull(c call) (int, any) {
	pull := s.Pulls[c.number("pull_number")]
	if pull == nil {
		return http.StatusNotFound, notFound
	}
	body, _ := c.body["body"].(string)
	if len(body) > 65535 {
		return s.refuse("a description of %d bytes", len(body))
	}
	maps.Copy(pull, c.body)
	return http.StatusOK, pull
}

func (s *Server) contents(c call) (int, any) {
	text, ok := s.Files[c.PathValue("owner")+"/"+c.PathValue("repo")+"/"+c.PathValue("path")]
	if !ok {
		return http.StatusNotFound, notFound
	}
	return http.StatusOK, Object{"type": "file", "encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(text))}
}

func (s *Server) listArtifacts(c call) (int, any) {
	var artifacts []Object
	for i, a := range s.Artifacts {
		if a.Run == c.number("run_id") {
			artifacts = append(artifacts, Object{"id": i, "name": a.Name})
		}
	}
	return http.StatusOK, Object{"total_count": len(artifacts), "artifacts": c.page(artifacts)}
}

func (s *Server) storage(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the token was sent to artifact storage")
	}
	id, _ := strconv.Atoi(r.PathValue("id"))
	s.Edit(func() { _, _ = w.Write(s.Artifacts[id].Zip) })
}

// LastCheck returns a copy of the newest check run, or nil.
func (s *Server) LastCheck() (check Object) {
	s.Edit(func() {
		if len(s.Checks) > 0 {
			check = overlay(Object{}, s.Checks[len(s.Checks)-1])
		}
	})
	return check
}
