package eval

// ScriptsByID indexes the suite's scripts, for a caller that looks up many.
func (s *Suite) ScriptsByID() map[string]*Script {
	index := make(map[string]*Script, len(s.Scripts))
	for i := range s.Scripts {
		index[s.Scripts[i].ID] = &s.Scripts[i]
	}
	return index
}
