package suite

import (
	"cmp"
	"strings"

	"audition/engine/eval"
	"audition/engine/internal/placeholder"
	"audition/engine/suite/internal/doc"
)

var repositoryKeys = []string{"type", "base_path", "uri", "project_id", "database_name", "source"}

// repository returns nil, with a notice, where the settings name no place: a run is always saved locally.
func (f *source) repository(n *doc.Node) *eval.Repository {
	if n.Blank() || !f.mapping(n, repositoryKeys) {
		return nil
	}
	if n.Get("type").Blank() {
		f.warnAt(n, "the repository has no type, so the session is saved locally only")
		return nil
	}
	repository := &eval.Repository{
		Type:         f.choice(n.Get("type"), "FILESYSTEM", "MONGODB", "FIRESTORE"),
		DatabaseName: f.text(n.Get("database_name")),
	}
	switch repository.Type {
	case "FILESYSTEM":
		repository.BasePath = joinPath(f.dir(), cmp.Or(f.text(n.Get("base_path")), "data"))
	case "MONGODB":
		repository.URI = cmp.Or(f.liftPassword(n.Get("uri"), strings.TrimSpace), "${MONGODB_URI}")
		if _, err := placeholder.Expand(repository.URI, f.env.lookup); err != nil {
			f.warnAt(n, "the repository has no address (%v), so the session is saved locally only", err)
			return nil
		}
	case "FIRESTORE":
		repository.ProjectID = strings.TrimSpace(f.text(n.Get("project_id")))
		if repository.ProjectID == "" || repository.ProjectID == "(default)" {
			f.warnAt(n, "the FIRESTORE repository names no project_id, so the session is saved locally only")
			return nil
		}
	}
	return repository
}
