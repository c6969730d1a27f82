(* Scores as linear forms. Each probability of a link is a slope of some log-sum-exp. *)

From Coq Require Import Bool List Lra QArith Qreals Reals.
Require Import Sums Meaning Convex Duality Sites Lemmas.
Import ListNotations.
Local Open Scope R_scope.

Definition image (u : list form) x i := value x (nth i u []).

Lemma value_substitute u x f : value x (substitute u f) = value (image u x) f.
Proof.
  unfold substitute. rewrite value_combination, sum_map. apply sum_ext.
  intros [[] c] _; cbn [fst snd]; f_equal; cbn; lra.
Qed.

(* The scores are those at a point v, where each form f has the value that F f has at w. *)
Section Scores.
  Variables (C : convex) (F : form -> form) (places : list choice).
  Let sites := sites_of C.
  Let own f := lifted (size (terms C)) (F f).
  Let probabilities_read := flat_map (fun ts => map (pair (map own ts)) (map own ts)) (link C).

  Fixpoint placed (l : list (list form * form)) (cs : list choice) :=
    match l, cs with
    | [], [] => true
    | (ts, t) :: l', c :: cs' => is_softmax sites ts t c && placed l' cs'
    | _, _ => false
    end.
  Definition well_placed := placed probabilities_read places.
  Definition score_forms :=
    let read := match link C with [] => own | _ => substitute (map (slope_of sites) places) end in
    map read (scores C).

  Variables w v : nat -> R.
  Hypotheses (Hw : domain (problem_of C) w) (HF : forall f, value w (F f) = value v f).
  Let x := extended (terms C) w.

  Lemma own_value f : value x (own f) = value v f.
  Proof. unfold x, own. now rewrite value_lifted. Qed.

  Lemma placed_slopes l : forall cs, placed l cs = true -> map (value x) (map (slope_of sites) cs) =
    map (fun e => softmax (map (value x) (fst e)) (value x (snd e))) l.
  Proof.
    induction l as [| [ts t] l IH]; intros [| c cs]; try easy. cbn [placed map fst snd].
    intros [H ->%IH]%andb_prop. f_equal. apply is_softmax_sound, H.
    intros k. eexists. now apply site_described.
  Qed.

  Theorem value_score z : well_placed = true -> (z < length (scores C))%nat ->
    value x (nth z score_forms []) = score (problem_of C) v z.
  Proof.
    intros H%placed_slopes Hz. unfold score_forms.
    rewrite (nth_error_nth _ _ _ (map_nth_error _ _ _ (nth_error_nth' _ [] Hz))).
    cbn [problem_of score]. fold (score_at C z). unfold read.
    replace (probabilities _) with (map (value x) (map (slope_of sites) places)).
    - destruct (link C); [apply own_value |]. rewrite value_substitute. apply sum_ext.
      intros [[] c] _; try easy. cbn [fst snd worth]. unfold entry, image.
      now rewrite <- (map_nth (value x)).
    - rewrite H. unfold probabilities_read, probabilities. clear H probabilities_read.
      induction (link C) as [| ts l IH]; [easy |]. cbn [flat_map map]. rewrite map_app, IH.
      f_equal. rewrite !map_map. apply map_ext. intros t. cbn [fst snd].
      now rewrite map_map, own_value, (map_ext _ _ own_value).
  Qed.
End Scores.
