(* A regret bound for one predicted output and one better one, by cases. *)

From Coq Require Import Arith Bool Lia List Lra Psatz QArith Qreals Reals.
Require Import Sums Meaning Verdicts Numbers Convex Duality Subgradients Alike Facts Sites Lemmas.
Require Import Conditions Descent.
Import ListNotations.
Local Open Scope R_scope.

(* A multiplier, a condition on p and a fact about w. *)
Definition products := list (Q * N * N).
Inductive move := Direction (d : list Q) | Trial (u : point).

(* Each split or lemma adds one more condition or fact. At a leaf, what the move saves is
   gain * regret plus the products. *)
Inductive cases :=
| SplitP (row : list Q) (positive otherwise : cases)
| SplitW (f : form) (positive otherwise : cases)
| By (l : lemma) (because : list reason) (rest : cases)
| Leaf (m : move) (gain : Q) (summands : products).

Fixpoint all_pairs {A B} (test : A -> B -> bool) l m :=
  match l, m with
  | [], [] => true
  | a :: l', b :: m' => test a b && all_pairs test l' m'
  | _, _ => false
  end.

Lemma all_pairs_spec {A B} (test : A -> B -> bool) l : forall m a,
  all_pairs test l m = true -> In a l -> exists b, test a b = true.
Proof.
  induction l as [| c l IH]; intros [| b m] a; try easy. intros [? ?]%andb_prop [<- |]; eauto.
Qed.

Section Cases.
  Variables (bits : positive) (C : convex) (constant : Q) (exponent : nat) (most : Q).
  Variables (anchored : bool) (regrets : list Q).
  Let P := problem_of C.
  Let sites := sites_of C.

  Section Identity.
    Variables (about_p : list condition) (about_w : list fact) (gain : Q) (summands : products).
    Let factors := map (fun '(c, i, j) => (c, numbered about_p i, numbered about_w j)) summands.

    Definition products_sign :=
      sign_of_sum (fun '(c, a, b) => times (sign_of c) (times (fst a) (fst b))) factors.
    Definition right_side y := add (number (gain * at_mass regrets y))
      (combination (map (fun '(c, a, b) => (c * at_mass (snd a) y, snd b)%Q) factors)).

    Lemma right_side_sign p x : Forall (meets P p) about_p -> Forall (holds x) about_w ->
      has products_sign
        (mean P p (fun y => value x (right_side y)) - Q2R gain * expectation P p regrets).
    Proof.
      intros Hp Hw.
      replace (_ - _)
        with (sum (fun '(c, a, b) => Q2R c * (expectation P p (snd a) * value x (snd b))) factors).
      - unfold products_sign, factors. rewrite sum_map.
        induction summands as [| [[c i] j] l IH]; [easy |]. apply has_plus, IH.
        repeat apply has_times; [apply has_sign_of | apply (numbered_holds (expectation P p)), Hp
          | apply (numbered_holds (value x)), Hw].
      - unfold expectation at 2. rewrite <- mean_scale, <- mean_minus. unfold right_side.
        rewrite (sum_ext _ (fun e => mean P p (fun y =>
          Q2R (fst (fst e)) * value x (snd (snd e)) * Q2R (at_mass (snd (snd (fst e))) y))))
          by (intros [[c a] b] _; rewrite mean_scale; unfold expectation; cbn [fst snd]; ring).
        unfold mean. etransitivity; [apply (sum_swap _ factors (seq 0 _)) |].
        apply sum_ext. intros y _.
        rewrite value_add, value_number, value_combination, sum_map, Q2R_mult.
        unfold Rminus. rewrite (Rplus_comm (_ * _)), Rplus_assoc, Rplus_opp_r, Rplus_0_r.
        rewrite Rmult_comm, <- sum_scale. apply sum_ext. intros [[c []] []] _. cbn [fst snd].
        rewrite Q2R_mult. ring.
    Qed.
  End Identity.

  (* A piecewise-linear loss is affine in the unknowns and the tops. *)
  Definition piecewise (g : gold) := forallb (fun '(k, _) =>
    match fst (term_at C k) with Maximum | NonPositive | Zero => true | _ => false end) (fst g).
  Definition loss_form (g : gold) := add (lifted (size (terms C)) (snd g))
    (combination (map (fun e => (snd e, peak (site_at sites (fst e)))) (fst g))).

  Lemma value_loss_form w g : domain P w -> piecewise g = true ->
    value (extended (terms C) w) (loss_form g) = gold_value C w g.
  Proof.
    unfold piecewise, loss_form. rewrite forallb_forall. intros Hw H.
    rewrite value_add, value_lifted, value_combination, sum_map, Rplus_comm.
    apply Rplus_eq_compat_r, sum_ext. intros [k c] Hk%H. cbn [fst snd] in *. f_equal.
    destruct (site_described C w k Hw) as [[_ Hpeak _ _] Hkind]. unfold sites, term_value.
    rewrite Hpeak, Hkind. now destruct (fst (term_at C k)).
  Qed.

  Definition saves (m : move) (gain : Q) (s : sign) (right : nat -> form) :=
    match m with
    | Trial u =>
        in_domain bits C u && all_below (truths P) (fun y => let g := gold_at C y in
          proper g && piecewise g &&
          is_nonnegative bits
            (minus (minus (loss_form g) (right y)) (number (ceiling bits C g u))) &&
          match exponent with
          | 1%nat => Qle_bool constant gain
          | 2%nat => Qle_bool (constant * at_mass regrets y) gain
          | _ => false
          end)
    | Direction d =>
        let bend := bend C most d in
        unbroken C d && (Qeq_bool (steepest C d) 0 || anchored) &&
        implies (plus (sign_of gain) s) Above &&
        all_below (truths P) (fun y => same_form (slope_form C d sites (gold_at C y)) (right y)) &&
        (Qle_bool bend 0 || (exponent =? 2) && Qle_bool (2 * bend * constant) (gain * gain))
    end.

  Fixpoint closes (about_p : list condition) (about_w : list fact) (tree : cases) :=
    match tree with
    | SplitP row positive otherwise =>
        closes (about_p ++ [(Above, row)]) about_w positive &&
        closes (about_p ++ [(AtLeast, map Qopp row)]) about_w otherwise
    | SplitW f positive otherwise =>
        closes about_p (about_w ++ [(Above, f)]) positive &&
        closes about_p (about_w ++ [(AtLeast, minus [] f)]) otherwise
    | By l because rest =>
        let (premises, conclusion) := stated sites l in
        all_pairs (follows bits about_w) premises because &&
        closes about_p (about_w ++ [conclusion]) rest
    | Leaf m gain summands =>
        let s := products_sign about_p about_w summands in
        implies s AtLeast && Qle_bool 0 gain &&
        saves m gain s (right_side about_p about_w gain summands)
    end.

  Variables (p w : nat -> R) (m : R) (share : Q).
  Let x := extended (terms C) w.
  Let regret := expectation P p regrets.
  Hypotheses (Hp : distribution P p) (Hm : floor P p m) (Hw : domain P w) (Hregret : 0 < regret).
  Hypothesis Htame : anchored = true -> tame C share most p w.
  Let wanted := Q2R constant * regret ^ exponent <= risk P p w - m.

  Lemma trial_saves u gain s right : saves (Trial u) gain s right = true ->
    Q2R gain * regret <= mean P p (fun y => value x (right y)) -> wanted.
  Proof.
    intros [Hu%in_domain_spec%Hm H]%andb_prop Hright. pose proof (all_below_spec _ _ H) as Hall.
    clear H.
    assert (Hsaved : mean P p (fun y => value x (right y)) <= risk P p w - risk P p (at_point u)).
    { change (risk P p ?v) with (mean P p (loss P v)). rewrite <- mean_minus.
      apply mean_le; [easy |].
      intros y [[[Hg Hlinear]%andb_prop H%(is_nonnegative_spec _ _ x)]%andb_prop _]%Hall%andb_prop.
      unfold x in *. rewrite !value_minus, value_number, value_loss_form in H by easy.
      apply (ceiling_ge bits C _ u) in Hg. cbn [P problem_of loss]. lra. }
    enough (Hgain : Q2R constant * regret ^ exponent <= Q2R gain * regret) by (unfold wanted; lra).
    rewrite <- (mean_const P p (Q2R gain)) by easy.
    assert (H : mean P p (fun y => match exponent with
      | 1%nat => Q2R constant
      | 2%nat => Q2R constant * Q2R (at_mass regrets y)
      | _ => Q2R gain + 1
      end) <= mean P p (fun _ => Q2R gain)).
    { apply mean_le; [easy |]. intros y [_ H]%Hall%andb_prop.
      destruct exponent as [| [| []]]; try easy; apply at_most_R in H; now rewrite <- ?Q2R_mult. }
    clear - H Hp Hregret. destruct exponent as [| [| []]];
      rewrite ?mean_scale, ?mean_const in * by easy; fold (expectation P p regrets) regret in H;
        nra.
  Qed.

  Lemma direction_saves d gain s right : saves (Direction d) gain s right = true -> 0 <= Q2R gain ->
    let left := mean P p (fun y => value x (right y)) in
    has s (left - Q2R gain * regret) -> Q2R gain * regret <= left -> wanted.
  Proof.
    intros [[[[Hd Hexps]%andb_prop Hstrict]%andb_prop Hsame]%andb_prop Hbend]%andb_prop.
    intros Hgain D Hs Hleft.
    assert (HD : 0 < D).
    { replace D with (Q2R gain * regret + (D - Q2R gain * regret)) by lra.
      apply (has_implied _ _ _ Hstrict), has_plus, Hs. pose proof (has_sign_of gain).
      clear - H Hregret. destruct (sign_of gain); cbn [has] in *; try easy; nra. }
    assert (E : D = mean P p (fun y => gold_slope C d w (gold_at C y))).
    { apply mean_ext. intros y <-%(all_below_spec _ _ Hsame)%(same_value x).
      now apply value_slope_form. }
    destruct (descends C share most d Hd p m w) as [Hpos Hfall]; try easy;
      [destruct (orb_prop _ _ Hexps); auto using Q2R_null | now rewrite E in HD |].
    fold P in Hfall. rewrite <- E in Hfall. unfold wanted.
    destruct (orb_prop _ _ Hbend) as [?%at_most_R | [->%Nat.eqb_eq H%at_most_R]%andb_prop]; [lra |].
    rewrite !Q2R_mult in H. apply (Rmult_le_compat_r _ _ _ (pow2_ge_0 regret)) in H.
    assert ((Q2R gain * regret) ^ 2 <= D ^ 2)
      by (apply pow_incr; split; [apply Rmult_le_pos |]; lra).
    apply Rmult_le_reg_l with (2 * Q2R (bend C most d)); lra.
  Qed.

  Lemma expectation_opposite row : expectation P p (map Qopp row) = -1 * expectation P p row.
  Proof.
    unfold expectation, at_mass. rewrite <- mean_scale. apply mean_ext. intros y _.
    rewrite (map_nth Qopp row 0%Q y : nth y _ 0%Q = _), Q2R_opp. lra.
  Qed.

  Theorem closes_sound tree : forall about_p about_w,
    Forall (meets P p) about_p -> Forall (holds x) about_w ->
    closes about_p about_w tree = true -> wanted.
  Proof.
    assert (more : forall A (Q : A -> Prop) l a, Forall Q l -> Q a -> Forall Q (l ++ [a]))
      by (intros; apply Forall_app; auto).
    induction tree as [row ? IH ? IH' | f ? IH ? IH' | l because rest IH | move gain summands];
      intros about_p about_w Hconditions Hfacts; cbn [closes].
    - intros [H H']%andb_prop. destruct (Rlt_dec 0 (expectation P p row)).
      + apply IH in H; auto.
      + apply IH' in H'; auto. apply more; [easy |]. unfold meets. cbn [fst snd has].
        rewrite expectation_opposite. lra.
    - intros [H H']%andb_prop. destruct (Rlt_dec 0 (value x f)).
      + apply IH in H; auto.
      + apply IH' in H'; auto. apply more; [easy |]. unfold holds. cbn [fst snd has].
        rewrite value_minus, value_nil. lra.
    - pose proof (lemma_sound sites x (fun k => ex_intro _ _ (proj1 (site_described C w k Hw))) l)
        as Hl.
      destruct (stated sites l) as [premises conclusion]. intros [Hall H]%andb_prop.
      apply IH in H; auto. apply more, Hl, Forall_forall; [easy |].
      intros f [r Hr]%(all_pairs_spec _ _ _ _ Hall). exact (follows_sound _ _ _ _ _ Hfacts Hr).
    - intros [[Hs Hgain%at_most_R]%andb_prop H]%andb_prop.
      pose proof (right_side_sign _ _ gain summands p x Hconditions Hfacts) as Hsign.
      apply (has_implied _ _ _ Hs) in Hsign as Hleast. cbn [has] in Hleast. fold regret in Hleast.
      destruct move; [apply (direction_saves _ _ _ _ H) | apply (trial_saves _ _ _ _ H)];
        easy || lra.
  Qed.
End Cases.
