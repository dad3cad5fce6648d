package gitlabtest

import "encoding/json"

func delivery(kind string, fields object) []byte {
	fields["object_kind"] = kind
	fields["project"] = object{"id": ProjectID, "path_with_namespace": Project, "default_branch": "main"}
	data, _ := json.Marshal(fields) // plain values cannot fail
	return data
}

func (s *Server) attributes(number int) (attributes object) {
	s.Edit(func() {
		mr := s.MergeRequests[number]
		attributes = object{
			"iid": mr.IID, "title": mr.Title, "description": mr.Description, "state": mr.State,
			"last_commit":   object{"id": mr.SHA},
			"source_branch": mr.SourceBranch, "source_project_id": mr.SourceProjectID,
			"target_branch": mr.TargetBranch, "target_project_id": mr.TargetProjectID,
		}
		if len(mr.versions) > 1 {
			attributes["oldrev"] = mr.versions[1].HeadCommitSHA
		}
	})
	return attributes
}

// MergeRequestHook returns the delivery for a merge request's opening, or for its last push.
func (s *Server) MergeRequestHook(number int) []byte {
	attributes := s.attributes(number)
	attributes["action"] = "open"
	if attributes["oldrev"] != nil {
		attributes["action"] = "update"
	}
	return delivery("merge_request", object{"object_attributes": attributes})
}

// NoteHook returns the delivery for a new note.
func (s *Server) NoteHook(number int, note *Note) []byte {
	return delivery("note", object{
		"user": note.Author, "merge_request": s.attributes(number),
		"object_attributes": object{
			"id": note.ID, "action": "create", "note": note.Body, "type": note.Type, "discussion_id": note.Discussion,
			"created_at": note.CreatedAt,
		},
	})
}

// PipelineHook returns the delivery for the start of a pipeline. That of a branch's names no merge request.
func (s *Server) PipelineHook(p *Pipeline) []byte {
	attributes := object{"id": p.ID, "sha": p.SHA, "status": "pending", "source": "merge_request_event"}
	if p.number == 0 {
		attributes["source"] = "web"
		return delivery("pipeline", object{"object_attributes": attributes, "merge_request": nil})
	}
	return delivery("pipeline", object{"object_attributes": attributes, "merge_request": object{"iid": p.number}})
}
