(* Facts about slopes that hold where some premises about the options do. *)

From Coq Require Import Arith Bool List Lra QArith Qreals Reals.
Require Import Sums Meaning Numbers Convex Duality Subgradients Alike Facts Sites.
Import ListNotations.
Local Open Scope R_scope.

(* An option of a term; or the constant term of an atom, whose slopes sum to 1. *)
Inductive choice := Option (k j : nat) | Unit (a : atom).
Inductive lemma :=
| Behind (c : choice)
| Ratio (k i j : nat) (factor : Q)
| Margins (c d : choice)
| Totals (c d : choice) (factor : Q)
| Same (c d : choice).

Definition unit_site (a : atom) :=
  match a with
  | Exp => Build_site a [[]] [] [number 1]
  | SquaredHinge => Build_site a [number (1 # 2)] (number (1 # 2)) [number 1]
  | _ => nowhere
  end.

Lemma unit_described x a : exists ts, describes x (unit_site a) ts.
Proof.
  destruct a; try (exists []; now repeat constructor); [exists [0] | exists [1 / 2]];
    split; cbn -[Q2R]; unfold share, sum, leads, Rmax; cbn -[Q2R]; try easy;
    rewrite ?exp_0; repeat destruct Rle_dec; try lra; f_equal; lra.
Qed.

Section Lemmas.
  Variable sites : list site.

  Definition site_of c := match c with Option k _ => site_at sites k | Unit a => unit_site a end.
  Definition column c := match c with Option _ j => j | Unit _ => O end.
  Definition present c := column c <? length (site_options (site_of c)).
  Definition option_of c := nth (column c) (site_options (site_of c)) [].
  Definition slope_of c := nth (column c) (slopes (site_of c)) [].
  Definition is_atom (a : atom) c := if atom_eq_dec (kind (site_of c)) a then present c else false.

  Definition of_two a c := is_atom a c && (length (site_options (site_of c)) =? 2).
  Definition margin c := minus (option_of c) (nth (1 - column c) (site_options (site_of c)) []).
  Definition is_softmax ts t c :=
    is_atom LogSumExp c && same_softmax ts t (site_options (site_of c)) (option_of c).

  Definition stated (l : lemma) : list fact * fact :=
    let nothing := ([], (Unknown, [])) in
    match l with
    | Behind c =>
        if existsb (fun a => is_atom a c) [Maximum; Exp; SquaredHinge; NonPositive; Zero]
        then ([(Above, minus (peak (site_of c)) (option_of c))], (AtLeast, minus [] (slope_of c)))
        else nothing
    | Ratio k i j factor =>
        let c := Option k i in let d := Option k j in
        if is_atom LogSumExp c && is_atom LogSumExp d && less 0 factor
        then ([(AtLeast, minus (minus (option_of c) (option_of d)) (log_of factor))],
              (AtLeast, minus (slope_of c) (scale factor (slope_of d))))
        else nothing
    | Margins c d =>
        let given s :=
          ([(s, minus (margin c) (margin d))], (AtLeast, minus (slope_of c) (slope_of d))) in
        if of_two LogSumExp c && of_two LogSumExp d then given AtLeast
        else if of_two Maximum c && of_two Maximum d then given Above else nothing
    | Totals c d factor =>
        let s := site_of c in let t := site_of d in
        let given f := (map (fun o => (AtLeast, minus (peak s) (f o))) (site_options t),
                        (AtLeast, minus (slope_sum s) (scale factor (slope_sum t)))) in
        if is_atom Exp c && is_atom Exp d && less 0 factor then given (add (log_of factor))
        else if is_atom SquaredHinge c && is_atom SquaredHinge d then given (scale factor)
        else nothing
    | Same c d =>
        if is_atom LogSumExp c && is_softmax (site_options (site_of c)) (option_of c) d
        then ([], (Equal, minus (slope_of c) (slope_of d))) else nothing
    end.

  Variable x : nat -> R.
  Hypothesis Hsites : forall k, exists ts, describes x (site_at sites k) ts.
  Let values c := map (value x) (site_options (site_of c)).

  Lemma chosen a c : is_atom a c = true ->
    values c <> [] /\ value x (peak (site_of c)) = top a (values c) /\
    value x (slope_of c) = slope a (values c) (value x (option_of c)) /\
    (a <> Square -> value x (slope_sum (site_of c)) = steepness a (values c)).
  Proof.
    unfold is_atom. destruct atom_eq_dec as [<- |]; [intros Hj%Nat.ltb_lt | easy].
    assert (exists ts, describes x (site_of c) ts) as [ts H]
      by (destruct c; cbn; auto using unit_described).
    assert (Hsome : values c <> []) by (unfold values; now destruct site_options).
    pose proof (value_slope_sum _ _ _ H). destruct H as [<- Hpeak Hslopes _]. repeat split; auto.
    apply (f_equal (fun l => nth (column c) l 0)) in Hslopes. rewrite map_map in Hslopes.
    rewrite (map_nth (value x) _ []) in Hslopes. unfold slope_of. rewrite Hslopes.
    apply nth_error_nth, (map_nth_error (fun o => slope _ _ (value x o))), nth_error_nth', Hj.
  Qed.

  Lemma is_softmax_sound ts t c : is_softmax ts t c = true ->
    value x (slope_of c) = softmax (map (value x) ts) (value x t).
  Proof. now intros [(_ & _ & -> & _)%chosen ->%(same_softmax_sound x)]%andb_prop. Qed.

  Lemma of_two_sound a c : of_two a c = true ->
    exists t u, value x (margin c) = t - u /\ value x (slope_of c) = slope a [t; u] t.
  Proof.
    intros [H Htwo]%andb_prop. destruct (chosen a c H) as (_ & _ & -> & _).
    unfold is_atom, present in H. destruct atom_eq_dec; [| easy]. unfold margin, values, option_of.
    rewrite value_minus. destruct site_options as [| o [| o' []]], (column c) as [| []]; try easy;
      cbn [map nth Nat.sub]; [| rewrite swap_two]; eauto.
  Qed.

  Lemma totals_sound c d factor : let (premises, conclusion) := stated (Totals c d factor) in
    Forall (holds x) premises -> holds x conclusion.
  Proof.
    cbn [stated].
    destruct (_ && less 0 factor) eqn:H; [| clear H; destruct (_ && _) eqn:H; [| easy]].
    1: apply andb_prop in H as [H Hfactor%less_R]; assert (0 < Q2R factor) by lra.
    all: apply andb_prop in H as [(_ & Hpeak & _ & Hc)%chosen (Hsome & _ & _ & Hd)%chosen].
    all: rewrite Forall_map, Forall_forall; unfold holds; cbn [fst snd has top] in *; intros Hall.
    all: rewrite value_minus, value_scale, Hc, Hd by easy; cbn [steepness].
    all: destruct (proj1 (in_map_iff _ _ _) (maximum_in _ Hsome)) as (o & Ho & Hgap%Hall).
    all: rewrite value_minus, ?value_add, ?value_scale, ?value_log_of, Hpeak, Ho in Hgap by easy.
    - pose proof (exp_ratio (Q2R factor) (maximum (values c)) (maximum (values d))). lra.
    - rewrite (maximum_cons 0 (values d)) by easy. pose proof (hinge_nonneg (values c)).
      apply Rmax_case; lra.
  Qed.

  Theorem lemma_sound l : let (premises, conclusion) := stated l in
    Forall (holds x) premises -> holds x conclusion.
  Proof.
    destruct l as [c | k i j factor | c d | | c d]; [| | | apply totals_sound |]; cbn [stated].
    - destruct existsb eqn:H; [| easy]. intros Hgap%Forall_inv. unfold holds in *.
      cbn [fst snd has] in *.
      apply existsb_exists in H as (a & Ha & (Hsome & Hpeak & Hslope & _)%chosen).
      rewrite value_minus, ?value_nil in *. rewrite Hslope, slope_behind; try easy; try lra;
        intros ->; cbn in Ha; intuition discriminate.
    - destruct (_ && _) eqn:H; [| easy]. intros Hgap%Forall_inv. unfold holds in *.
      cbn [fst snd has] in *.
      apply andb_prop in H
        as [[(_ & _ & Hi & _)%chosen (_ & _ & Hj & _)%chosen]%andb_prop ?%less_R].
      rewrite !value_minus, value_log_of in Hgap by lra. rewrite value_minus, value_scale, Hi, Hj.
      apply Rge_le, Rge_minus, Rle_ge, exp_ratio; [lra |]. unfold values. cbn [site_of]. lra.
    - destruct (_ && _) eqn:H; [| clear H; destruct (_ && _) eqn:H; [| easy]];
        apply andb_prop in H as [(t & u & Hc & Hg)%of_two_sound (t' & u' & Hd & Hg')%of_two_sound];
        intros Hgap%Forall_inv; unfold holds in *; cbn [fst snd has] in *; rewrite value_minus in *;
        [pose proof (softmax_by_margin t u t' u') | pose proof (maximum_by_margin t u t' u')]; lra.
    - destruct (_ && _) eqn:H; [| easy]. intros _. unfold holds. cbn [fst snd has].
      apply andb_prop in H as [(_ & _ & Hc & _)%chosen Hd%is_softmax_sound].
      rewrite value_minus, Hc, Hd. now apply Rminus_diag_eq.
  Qed.
End Lemmas.
