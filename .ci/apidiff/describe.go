package main

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// description holds a line for each thing that a program may rely on. A change to that thing changes its line.
type description struct {
	public []*types.Package
	module string
	// names gives the public name of each type, so that one may move under internal and leave an alias.
	names map[string]string
	seen  map[string]bool
	lines map[string]bool
}

func describe(public []*types.Package, promised []string) ([]string, error) {
	d := &description{public: public, names: map[string]string{}, seen: map[string]bool{}, lines: map[string]bool{}}
	d.module, _, _ = strings.Cut(public[0].Path(), "/")
	for _, object := range d.exported() {
		name, isType := object.(*types.TypeName)
		named, isNamed := types.Unalias(object.Type()).(*types.Named)
		if isType && isNamed && (d.names[named.String()] == "" || !name.IsAlias()) {
			d.names[named.String()] = qualified(object)
		}
	}
	for _, name := range promised {
		if !d.addPromised(name) {
			return nil, fmt.Errorf("%s names %s, which does not exist", page, name)
		}
	}
	for _, object := range d.exported() {
		constant, isConstant := object.(*types.Const)
		if isConstant && d.seen[types.Unalias(constant.Type()).String()] {
			d.addObject(constant)
		}
	}
	return slices.Sorted(maps.Keys(d.lines)), nil
}

func (d *description) exported() (objects []types.Object) {
	for _, p := range d.public {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

func qualified(object types.Object) string { return object.Pkg().Name() + "." + object.Name() }

func (d *description) add(format string, values ...any) {
	d.lines[fmt.Sprintf(format, values...)] = true
}

func (d *description) addPromised(name string) (found bool) {
	for _, object := range d.exported() {
		if qualified(object) == name {
			d.addObject(object)
			return true
		}
		methodName, isMethod := strings.CutPrefix(name, qualified(object)+".")
		if !isMethod {
			continue
		}
		method, _, _ := types.LookupFieldOrMethod(object.Type(), true, object.Pkg(), methodName)
		if method != nil {
			d.add("%s%s", name, strings.TrimPrefix(d.spell(method.Type()), "func"))
			return true
		}
	}
	return false
}

func (d *description) addObject(object types.Object) {
	spelled := d.spell(object.Type())
	switch object := object.(type) {
	case *types.Const:
		d.add("%s %s = %s", qualified(object), spelled, object.Val().ExactString())
	case *types.Func, *types.Var: // a variable may stand for a function
		d.add("%s %s", qualified(object), spelled)
	}
}

// spell writes a type without the names of parameters, and describes each of the module's types in it.
func (d *description) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return d.spellNamed(t)
	case *types.Pointer:
		return "*" + d.spell(t.Elem())
	case *types.Slice:
		return "[]" + d.spell(t.Elem())
	case *types.Map:
		return "map[" + d.spell(t.Key()) + "]" + d.spell(t.Elem())
	case *types.Signature:
		return "func" + d.spellList(t.Params(), t.Variadic()) + " " + d.spellList(t.Results(), false)
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(d.spell(method.Type()), "func"))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	default:
		return t.String()
	}
}

func (d *description) spellList(list *types.Tuple, variadic bool) string {
	var spelled []string
	for variable := range list.Variables() {
		spelled = append(spelled, d.spell(variable.Type()))
	}
	if variadic {
		spelled = append(spelled, "...")
	}
	return "(" + strings.Join(spelled, ", ") + ")"
}

func (d *description) spellNamed(t *types.Named) string {
	object := t.Obj()
	if object.Pkg() == nil {
		return object.Name()
	}
	if !strings.HasPrefix(object.Pkg().Path(), d.module+"/") {
		var arguments []string
		for argument := range t.TypeArgs().Types() {
			arguments = append(arguments, d.spell(argument))
		}
		if len(arguments) > 0 {
			return qualified(object) + "[" + strings.Join(arguments, ", ") + "]"
		}
		return qualified(object)
	}
	name := d.names[t.String()]
	if name == "" {
		name = object.Name()
	}
	if !d.seen[t.String()] {
		d.seen[t.String()] = true
		d.addType(name, t.Underlying())
	}
	return name
}

// addType gives each field of a struct a line, so that more may follow. An interface has one line, as it cannot grow.
func (d *description) addType(name string, underlying types.Type) {
	fields, isStruct := underlying.(*types.Struct)
	if !isStruct {
		d.add("%s is %s", name, d.spell(underlying))
		return
	}
	d.add("%s is a struct", name)
	for field := range fields.Fields() {
		switch {
		case field.Exported() && field.Embedded():
			d.add("%s embeds %s", name, d.spell(field.Type()))
		case field.Exported():
			d.add("%s.%s %s", name, field.Name(), d.spell(field.Type()))
		}
	}
}
