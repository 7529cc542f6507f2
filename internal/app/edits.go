package app

import (
	"fmt"
	"path/filepath"
	"slices"

	"audition/engine/eval"
	"audition/engine/suite"
	"audition/store"
)

// SpareScriptFile takes new scripts where the file that they came from cannot.
const SpareScriptFile = "saved-scripts.yaml"

// ScriptToEdit reads a session's script. The session says which file it is in, so the error may be *UntrustedError.
func (a *App) ScriptToEdit(stored *store.Session, id string) (eval.Script, error) {
	if err := a.CheckTrust(stored); err != nil {
		return eval.Script{}, err
	}
	return stored.Script(id)
}

// ProposeAccept makes the edit that sets a turn's reference reply, metadata and tool calls. What is nil stays as it is.
func (a *App) ProposeAccept(script eval.Script, turn int, text *string, metadata eval.Object, calls *[]eval.ExpectedCall) (suite.Edit, error) {
	return suite.AcceptReply(a.journal().Follow(script), turn, text, metadata, calls)
}

// ProposeScripts makes the edit that adds scripts to a file, named as by ShortPath.
func (a *App) ProposeScripts(file string, scripts ...eval.Script) (suite.Edit, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(a.projectDir(), file)
	}
	return suite.AddScript(file, scripts...)
}

// ProposeScriptsNear adds them to the file that another script came from, which must be trusted, or else to SpareScriptFile.
func (a *App) ProposeScriptsNear(near eval.Source, scripts ...eval.Script) (suite.Edit, error) {
	if near.Digest != "" {
		if edit, err := suite.AddScript(near.File, scripts...); err == nil {
			return edit, nil
		}
	}
	return a.ProposeScripts(SpareScriptFile, scripts...)
}

// ApplyEdit writes an edit, unless its file has changed since it was proposed.
func (a *App) ApplyEdit(edit suite.Edit) error {
	a.store.MakeFolder()
	return a.journal().Apply(edit)
}

func (a *App) journal() suite.Journal { return suite.Journal(a.store.Dir()) }

// ShortPath names a file from the project's folder, if it is within that.
func (a *App) ShortPath(file string) string {
	if short, err := filepath.Rel(a.projectDir(), file); err == nil && filepath.IsLocal(short) {
		return short
	}
	return file
}

// projectDir holds the data folder. It is usually the working directory.
func (a *App) projectDir() string {
	data, _ := filepath.Abs(a.store.Dir()) // without a working directory, paths stay as they are
	return filepath.Dir(data)
}

// LabelledScripts are regression scripts made from labelled replies.
type LabelledScripts struct {
	Scripts []eval.Script
	// Near is where the first of them came from, in a trusted session.
	Near eval.Source

	app      *App
	sessions map[string]*store.Session
}

// ScriptsFromLabels makes a script of each labelled item, leaving out repeats.
func (a *App) ScriptsFromLabels(items []store.Item) *LabelledScripts {
	l := &LabelledScripts{app: a, sessions: map[string]*store.Session{}}
	for _, item := range distinctLabelled(items) {
		l.add(item)
	}
	return l
}

func (l *LabelledScripts) add(item store.Item) {
	script, found := l.played(item.Ref)
	if found {
		script = suite.WithLabel(script, item.Output, *item.Label)
	} else {
		script = suite.FromLabel(item.Row, *item.Label)
	}
	script.ID = fmt.Sprintf("item-%d-labelled", item.ID)
	if item.Ref != nil {
		script.ID = fmt.Sprintf("%s-turn-%d-labelled", item.Ref.Script, item.Ref.Turn)
	}
	l.Scripts = append(l.Scripts, script)
}

// played is the script up to a turn, with its payloads and checks, if its session is still there and trusted.
func (l *LabelledScripts) played(ref *eval.TurnRef) (eval.Script, bool) {
	if ref == nil {
		return eval.Script{}, false
	}
	session, looked := l.sessions[ref.Session]
	if !looked {
		if found, err := l.app.store.Find(ref.Session); err == nil && l.app.store.Trusted(found) {
			session = found
		}
		l.sessions[ref.Session] = session
	}
	if session == nil {
		return eval.Script{}, false
	}
	script, scriptErr := session.Script(ref.Script)
	conversation, conversationErr := session.Conversation(ref.Key)
	if scriptErr != nil || conversationErr != nil || ref.Turn > len(conversation.Turns) {
		return eval.Script{}, false
	}
	if l.Near.Digest == "" {
		l.Near = script.Source
	}
	conversation.Turns = conversation.Turns[:ref.Turn]
	frozen := suite.Freeze(script, conversation)
	if last := ref.Turn - 1; last >= len(script.Interactions) || script.Interactions[last].ReferenceToolCalls == nil {
		frozen.Interactions[last].ReferenceToolCalls = nil // the label may be against these very calls
	}
	frozen.ConversationChecks = nil // they are about turns that may now be missing
	return frozen, true
}

// distinctLabelled keeps one labelled item of each wording for each side of the labels' pass mark.
func distinctLabelled(items []store.Item) []store.Item {
	seen := make(map[string]bool)
	return slices.DeleteFunc(items, func(item store.Item) bool {
		if item.Label == nil {
			return true
		}
		said := fmt.Sprint(item.Wording(), item.Label.Score >= eval.LabelPassMark)
		repeated := seen[said]
		seen[said] = true
		return repeated
	})
}
