package suite

import (
	"path/filepath"
	"strings"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
)

var (
	documentsFileKeys = []string{"documents", "id", "description"}
	documentPairKeys  = []string{"id", "reference", "generated", "description", "tags"}
)

// comparator makes a script of each pair of documents: the generated one is its recorded reply.
func (f *source) comparator(g *scriptGroup) {
	document := eval.CheckSpec{Type: "document", Metrics: g.rules.Metrics, Threshold: g.rules.Threshold, Source: f.metricsAt}
	g.rules.Checks = append([]eval.CheckSpec{document}, g.rules.Checks...)
	g.rules.Metrics, g.rules.Threshold, g.rules.SkipReference, g.selfContained = nil, nil, true, true
	if endpoint := f.root.Get("endpoint"); !endpoint.Blank() {
		f.warnAt(endpoint, "the endpoint is not called: a COMPARATOR compares documents that were already generated")
	}
	switch data := f.root.Get("reference_data"); {
	case data.Get("reference", "generated") != nil:
		g.scripts = f.pairedFiles(data)
	case !data.Get("data").Blank():
		g.scripts = f.documentPairs(data.Get("data"))
	case !data.Get("path").Blank():
		path := data.Get("path")
		for _, name := range f.expandPath(f.workflowDir(path.Text), f.text(path), f.at(path)) {
			if file := f.open(name, f.at(path)); file != nil {
				g.scripts = append(g.scripts, file.documentPairs(file.root)...)
			}
		}
	default:
		f.failAt(data, "there are no documents to compare; add reference_data: {reference: FOLDER, generated: FOLDER}, or a path to pairs")
	}
}

// documentPairs reads {documents: [...]}, a list of pairs, or one pair.
func (f *source) documentPairs(n *doc.Node) []eval.Script {
	if n.Has("documents") {
		f.mapping(n, documentsFileKeys)
		n = n.Field("documents")
	}
	if n.Blank() {
		f.failAt(n, "there are no documents here; add pairs of reference and generated")
	}
	var scripts []eval.Script
	for _, pair := range n.Items() {
		if !f.mapping(pair, documentPairKeys) {
			continue
		}
		if pair.Get("reference") == nil || pair.Get("generated") == nil {
			f.failAt(pair, "a pair needs both reference and generated, each a document or the path of one")
			continue
		}
		reference := string(f.documentOrFile(pair.Get("reference")))
		script := documentScript(f.text(pair.Get("id")), reference, f.generatedDocument(pair.Get("generated")), f.at(pair))
		script.Description, script.Tags = f.text(pair.Get("description")), f.texts(pair.Get("tags"))
		scripts = append(scripts, script)
	}
	return scripts
}

func (f *source) generatedDocument(n *doc.Node) string {
	if n.Kind == doc.String && isInputName(n.Text) {
		return f.generatedFile(joinPath(f.dir(), n.Text), f.at(n))
	}
	return n.Flat()
}

// generatedFile keeps JSON that a model got wrong as it is, to fail its check and not the whole run.
func (f *source) generatedFile(path string, from eval.Position) string {
	if data, err := readLimited(path); err == nil && strings.EqualFold(filepath.Ext(path), ".json") {
		if text, err := doc.Decode(data); err == nil {
			f.noteFile(path, from)
			return string(text)
		}
	}
	if file := f.open(path, from); file != nil {
		return string(file.root.JSON())
	}
	return ""
}

// pairedFiles pairs the files of two folders by name, or takes two single files.
func (f *source) pairedFiles(data *doc.Node) []eval.Script {
	references, generated := f.documentFiles(data, "reference"), f.documentFiles(data, "generated")
	if len(references) == 0 || len(generated) == 0 {
		return nil
	}
	unpaired := map[string]string{}
	for _, path := range generated {
		unpaired[fileStem(path)] = path
	}
	if isInputName(data.Get("generated").Text) && len(references) == 1 && len(generated) == 1 {
		unpaired = map[string]string{fileStem(references[0]): generated[0]}
	}
	var scripts []eval.Script
	for _, path := range references {
		file, id, reply := f.open(path, f.at(data)), fileStem(path), "{}"
		if partner, ok := unpaired[id]; ok {
			reply = f.generatedFile(partner, f.at(data))
			delete(unpaired, id)
		} else {
			f.warn(eval.Position{File: path}, "has no generated document of that name, so all its fields count as missing")
		}
		if file != nil {
			scripts = append(scripts, documentScript(id, string(file.root.JSON()), reply, file.at(nil)))
		}
	}
	for _, path := range generated {
		if unpaired[fileStem(path)] == path {
			f.warn(eval.Position{File: path}, "has no reference of that name, and is not compared")
		}
	}
	return scripts
}

func (f *source) documentFiles(data *doc.Node, key string) []string {
	n := f.require(data, key, "FOLDER")
	if n == nil {
		return nil
	}
	return f.expandPath(f.workflowDir(n.Text), f.text(n), f.at(n))
}

func documentScript(id, reference, generated string, at eval.Position) eval.Script {
	message := "Document " + id
	if id == "" {
		message = "Document " + reference // So that the generated id depends on the document.
	}
	return eval.Script{
		ID: id, Source: eval.Source{Position: at},
		Interactions: []eval.Interaction{{UserMessage: message, ReferenceReply: &reference, Recorded: &eval.Reply{Text: generated}}},
	}
}
