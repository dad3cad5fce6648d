package githubtest

import (
	"encoding/json"
	"os"
	"slices"
)

// Restore replaces the check runs, comments, remarks and reviews with those of a JSON file,
// which has each list under the name of its field.
func (s *Server) Restore(path string) {
	s.t.Helper()
	var saved struct{ Checks, Comments, Remarks, Reviews []Object }
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &saved)
	}
	if err != nil {
		s.t.Fatal(err)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, item := range slices.Concat(saved.Checks, saved.Comments, saved.Remarks, saved.Reviews) {
		// The server compares these as ints, and JSON gives floats.
		for _, field := range []string{"id", "pull", "in_reply_to_id"} {
			if number, ok := item[field].(float64); ok {
				item[field] = int(number)
			}
		}
		s.lastID = max(s.lastID, item["id"].(int))
	}
	s.Checks, s.Comments, s.Remarks, s.Reviews = saved.Checks, saved.Comments, saved.Remarks, saved.Reviews
}
