import Sidelemma.Goal.Facts

/-! Proof scripts as trees, and their text. -/
open Lean

namespace Sidelemma.Search

/-- What a tactic does with its list of lemmas. -/
inductive Style where
  | plain
  /-- It rewrites with them, takes `-name` to leave one out, and has the forms `?` and `only`. -/
  | rewriting
  /-- It derives facts until it is stopped, and fails outright on a lemma that it cannot use. -/
  | saturating
  deriving Inhabited, BEq

def Style.name : Style → String
  | .plain => "plain" | .rewriting => "rewriting" | .saturating => "saturating"

/-- One tactic. Its list of lemmas and definitions is kept apart, so that it can be thinned out. -/
structure Call where
  head : String
  arguments : Array String := #[]
  style : Style := .plain
  /-- What stands between `head` and the list. -/
  options : String := ""
  /-- As in `at h ⊢`. -/
  location : String := ""
  /-- Proofs that are each put into the context first, by `have`. -/
  facts : Array String := #[]
  /-- A tactic that does less, and is to be preferred where it is enough. -/
  lighter : Option String := none
  /-- The theorems and definitions that `head` itself names. -/
  cites : Array String := #[]
  /-- For `induction`: the variables after `generalizing`. -/
  generalized : Array Name := #[]
  /-- Its goals can be written as `with | zero => ...`. -/
  hasAlternatives : Bool := false
  /-- It is a `have` that ends in `?_`, where the proof of its second goal can be written. -/
  endsInProof : Bool := false
  deriving Inhabited, BEq

def Call.text (call : Call) : String :=
  let arguments :=
    if call.arguments.isEmpty then "" else s!" [{", ".intercalate call.arguments.toList}]"
  let generalized :=
    if call.generalized.isEmpty then "" else s!" generalizing {spaced call.generalized}"
  let options := if call.options.isEmpty then "" else s!" {call.options}"
  String.join (call.facts.map (s!"have := {·}\n")).toList ++
    call.head ++ options ++ arguments ++ generalized ++
      if call.location.isEmpty then "" else s!" at {call.location}"

/-- An argument without the sign that tells `grind` where to look for its patterns. -/
def withoutDirection (argument : String) : String :=
  match argument.splitOn " " with
  | ["→", name] | ["=>", name] | ["=", name] => name
  | _ => argument

instance : Coe String Call := ⟨({ head := · })⟩

/-- How a subgoal is addressed: its tag, and names for the hypotheses that came without. -/
structure Label where
  tag : String
  names : Array String
  /-- An earlier goal mentions its proof, and might fill that in by the way. -/
  isFirst : Bool := false
  deriving Inhabited

inductive Script where
  | step (call : Call) (branches : Array (Label × Script))
  /-- `a <;> b <;> c`, or one tactic, that closes the goal. -/
  | chain (calls : Array Call)
  deriving Inhabited

partial def Script.calls : Script → Array Call
  | .step call branches => #[call] ++ branches.flatMap (·.2.calls)
  | .chain calls => calls

/-- Every theorem and definition that it names. -/
def Script.names (script : Script) : Array String :=
  (script.calls.flatMap fun call => call.arguments ++ call.cites).toList.eraseDups.toArray

/-- It names the lemma, perhaps with its namespace or a modifier such as `←`. -/
def Script.cites (script : Script) (lemma : String) : Bool :=
  script.names.any fun name => name == lemma || [".", " "].any (name.endsWith <| · ++ lemma)

private def isWordPart (c : Char) : Bool := isIdRest c

private def wordsOf (text : String) : List String :=
  (text.map fun c => if isWordPart c then c else ' ').splitOn " "

private def indented (text : String) : String := text.replace "\n" "\n  "

private def after (opening body : String) : String :=
  if mentions body "\n" || opening.length + body.length > 80 then s!"{opening}\n  {indented body}"
  else s!"{opening} {body}"

/-- The proof that most of the cases have, if three do. Each `sorry` keeps its own place. -/
private def sharedBody? (bodies : Array String) : Option String :=
  let shared := bodies.filter fun body => bodies.count body ≥ 3 && !mentions body "sorry"
  (shared.insertionSort (bodies.count · > bodies.count ·))[0]?

partial def Script.text : Script → String
  | .chain calls =>
    let parts := calls.toList.map (·.text)
    let line := " <;> ".intercalate parts
    if line.length ≤ 96 then line else " <;>\n  ".intercalate parts
  | .step call branches => Id.run do
    if let some place := branches.findIdx? (·.1.isFirst) then
      let (label, script) := branches[place]!
      let first := after (" ".intercalate (["case", label.tag] ++ label.names.toList ++ ["=>"]))
      return (Script.step s!"{call.text}\n{first script.text}" (branches.eraseIdx! place)).text
    let bodies := branches.map fun (label, script) => (label, script.text)
    if call.hasAlternatives && !bodies.isEmpty then
      let lines := bodies.map fun (label, body) =>
        after (" ".intercalate (["|", label.tag] ++ label.names.toList ++ ["=>"])) body
      return "\n".intercalate (s!"{call.text} with" :: lines.toList)
    -- Names that nothing uses are left out, unless later naming or a reader counts on them.
    let namesFor (label : Label) (body : String) :=
      let words := wordsOf body
      if (label.names.toList ++ ["rename_i", "next", "case", "sorry"]).any words.contains then
        label.names.toList
      else []
    if let (true, #[(rest, after), (claim, proof)]) := (call.endsInProof, bodies) then
      if (namesFor rest after ++ namesFor claim proof).isEmpty then
        return s!"{dropEnd call.text 2}by\n  {indented proof}\n{after}"
    if let #[(label, body)] := bodies then
      let names := namesFor label body
      let rename := if names.isEmpty then [] else [" ".intercalate ("rename_i" :: names)]
      return "\n".intercalate ([call.text] ++ rename ++ [body])
    let useTags := bodies.all fun (label, _) =>
      !label.tag.isEmpty && !label.tag.startsWith "h_" &&
        (bodies.filter (·.1.tag == label.tag)).size == 1
    let usesNoNames (branch : Label × String) := (namesFor branch.1 branch.2).isEmpty
    let areAlike := bodies.all fun branch => usesNoNames branch && branch.2 == bodies[0]!.2
    let shared? :=
      if useTags || areAlike then sharedBody? ((bodies.filter usesNoNames).map (·.2)) else none
    let useBullets := shared?.isNone && bodies.all usesNoNames
    let own := bodies.filter fun branch => !(usesNoNames branch && shared? == some branch.2)
    let lines := own.map fun (label, body) =>
      if useBullets then s!"· {indented body}"
      else
        let opening := if useTags then ["case", label.tag] else ["next"]
        after (" ".intercalate (opening ++ namesFor label body ++ ["=>"])) body
    return "\n".intercalate (call.text :: lines.toList ++ shared?.toList.map (after "all_goals"))

end Sidelemma.Search
