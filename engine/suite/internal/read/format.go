package read

import (
	"cmp"
	"context"
	"slices"

	"audition/engine/eval"
	"audition/engine/suite/internal/doc"
	"audition/internal/suggest"
)

// Format is a kind of input file: how to tell it, and how to read what it holds. It sets only what applies.
type Format struct {
	// IsFile tells it by the mapping at the top of a file. Where no format's does, IsEntry is
	// asked about that mapping, or about the first item of a list, and Fallback comes last.
	IsFile, IsEntry, Fallback func(*doc.Node) bool
	// IsNamed tells it by the file's name and its first entry, before those.
	IsNamed func(name string, entry *doc.Node) bool
	// IsColumn knows the names by which a table's header is found.
	IsColumn func(string) bool
	// IsLog tells a log by its text, before any other test. Join reads all of a suite's logs at once.
	IsLog func(name string, data []byte) bool
	Join  func(context.Context, []*File) []eval.Script

	// Prepare runs before the options are resolved.
	Prepare func(*File)
	// Suite reads a file that stands alone. Scripts, Targets and Evaluator read parts of a suite.
	Suite     func(*File) *Group
	Scripts   func(*File, KeyPolicy) []eval.Script
	Targets   func(*File) []*eval.TargetSpec
	Evaluator func(*File) Template

	// Recorded scripts bring their own replies, so only a suite that names no scripts takes them.
	Recorded bool
	// ForCandidates scripts play against the target files beside them, and are judged only by their checks.
	ForCandidates bool
}

// Unknown is the format of a file that no format recognises.
var Unknown = &Format{}

// Format returns the first of the loader's formats that recognises the file.
func (f *File) Format() *Format {
	top, entry := f.Root, f.Root
	if top.Is(doc.List) && len(top.Kids) > 0 {
		entry = &top.Kids[0]
	}
	fits := func(test func(*doc.Node) bool, n *doc.Node) bool { return test != nil && n.Is(doc.Map) && test(n) }
	return cmp.Or(
		f.logFormat,
		f.firstFormat(func(format *Format) bool { return format.IsNamed != nil && format.IsNamed(f.Path, entry) }),
		f.firstFormat(func(format *Format) bool { return fits(format.IsFile, top) }),
		f.firstFormat(func(format *Format) bool { return fits(format.IsEntry, entry) }),
		f.firstFormat(func(format *Format) bool { return fits(format.Fallback, top) }),
		f.firstFormat(func(format *Format) bool {
			return format.IsColumn != nil && (doc.IsTable(f.Path) || slices.ContainsFunc(Keys(entry), f.isChosenColumn))
		}),
		Unknown,
	)
}

func (l *Loader) firstFormat(test func(*Format) bool) *Format {
	if i := slices.IndexFunc(l.formats, test); i >= 0 {
		return l.formats[i]
	}
	return nil
}

func (l *Loader) isColumn(name string) bool {
	if l.caseColumn != nil {
		return l.caseColumn(name)
	}
	return l.isChosenColumn(name) || l.firstFormat(func(format *Format) bool { return format.IsColumn != nil && format.IsColumn(name) }) != nil
}

// AsTargets reads a file that was named as one of targets. One that is not gets the usual format's complaints.
func (f *File) AsTargets() []*eval.TargetSpec {
	if format := f.Format(); format.Targets != nil {
		return format.Targets(f)
	}
	return f.firstFormat(func(format *Format) bool { return format.Targets != nil }).Targets(f)
}

// AsEvaluator does the same for an evaluator.
func (f *File) AsEvaluator() Template {
	if format := f.Format(); format.Evaluator != nil {
		return format.Evaluator(f)
	}
	return f.firstFormat(func(format *Format) bool { return format.Evaluator != nil }).Evaluator(f)
}

// AsScripts reads a file of any format that holds scripts.
func (f *File) AsScripts(policy KeyPolicy) []eval.Script {
	switch format := f.Format(); {
	case format.Join != nil:
		return f.standIn()
	case format.Scripts != nil:
		return format.Scripts(f, policy)
	case format == Unknown:
		f.failUnknownFormat()
	default:
		f.FailNotScripts()
	}
	return nil
}

// FailNotScripts reports a file of settings that was named as one of scripts.
func (f *File) FailNotScripts() {
	if f.Remote {
		f.FailAt(f.Root, "a URL can give scripts or rows, but not settings; save the file, read it, and give its path")
	} else {
		f.FailAt(f.Root, "holds settings, where scripts were expected; name a file that has only scripts or rows")
	}
}

func (f *File) failUnknownFormat() {
	if tests := cmp.Or(f.Root.Get("tests"), f.Root).Items(); f.Root.Has("providers") && f.Root.Has("prompts", "tests") || len(tests) > 0 && tests[0].Has("vars") && tests[0].Has("assert") {
		f.FailAt(f.Root, "is promptfoo's, which Audition does not read; write its tests as rows, with the columns input and expected, or as scripts")
		return
	}
	for _, field := range f.Root.Children() {
		if name := suggest.Typo(field.Key, []string{"targets", "scripts", "interactions", "process", "test_batch", "candidate_type", "input", "output"}); name != "" {
			f.FailAt(field, "unknown key %q; did you mean %q?", field.Key, name)
			return
		}
	}
	if f.Root.Kind >= doc.List && f.Root.Blank() {
		f.FailAt(f.Root, "holds no scripts or rows; add at least one")
		return
	}
	f.FailAt(f.Root, "is not a format that Audition reads: %s (a table's name ends in .csv or .xlsx; audition init writes a suite to start from)", f.foundAndNearest())
}

// ScriptsFromOption reads what --scripts names.
func (l *Loader) ScriptsFromOption(policy KeyPolicy) []eval.Script {
	return l.ScriptsAt(".", l.Options.Scripts, l.Options.Scripts, eval.Position{File: "--scripts"}, policy)
}

// ScriptsAt reads a path, glob, folder or URL. Typed is ref before its variables were filled in.
func (l *Loader) ScriptsAt(dir, ref, typed string, from eval.Position, policy KeyPolicy) []eval.Script {
	if IsURL(ref) {
		if f := l.Fetch(ref, typed, from); f != nil {
			return f.AsScripts(policy)
		}
		return nil
	}
	var scripts []eval.Script
	paths := WithoutCases(l.ExpandPath(dir, ref, from))
	for _, path := range paths {
		if path == from.File && len(paths) > 1 {
			continue
		}
		if f := l.OpenScripts(path, from); f != nil && scripts == nil {
			scripts = f.AsScripts(policy)
		} else if f != nil {
			scripts = append(scripts, f.AsScripts(policy)...)
		}
	}
	return scripts
}
