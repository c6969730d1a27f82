(* One choice of slopes for each atom, at every point. Options that tie for the top share alike. *)

From Coq Require Import List Lra Psatz Reals.
Require Import Sums Meaning Numbers Convex Duality.
Import ListNotations.
Local Open Scope R_scope.

Lemma maximum_cons a ts : ts <> [] -> maximum (a :: ts) = Rmax a (maximum ts).
Proof. now destruct ts. Qed.

Lemma maximum_in ts : ts <> [] -> In (maximum ts) ts.
Proof.
  induction ts as [| a [| b ts] IH]; [easy | now left |]. intros _. rewrite maximum_cons by easy.
  apply Rmax_case; [now left | right; now apply IH].
Qed.

Lemma maximum_is ts m : In m ts -> (forall t, In t ts -> t <= m) -> maximum ts = m.
Proof.
  intros Hm H. apply Rle_antisym; [apply maximum_le; now destruct ts | now apply maximum_ge].
Qed.

Lemma maximum_shift c ts : ts <> [] -> maximum (map (fun t => t + c) ts) = maximum ts + c.
Proof.
  intros Hin%maximum_in. apply maximum_is; [now apply (in_map (fun t => t + c)) |].
  intros u (t & <- & Ht%maximum_ge)%in_map_iff. lra.
Qed.

Lemma softmax_ratio ts t : ts <> [] -> softmax ts t = exp t * / sum exp ts.
Proof.
  intros H%exps_positive. unfold softmax, Rminus, log_sum_exp.
  now rewrite exp_plus, exp_Ropp, exp_ln.
Qed.

Definition leads ts t := if Rle_dec (maximum ts) t then 1 else 0.
Definition share ts t := leads ts t * / sum (leads ts) ts.

Lemma leads_nonneg ts t : 0 <= leads ts t.
Proof. unfold leads. destruct Rle_dec; lra. Qed.

Lemma some_lead ts : ts <> [] -> 0 < sum (leads ts) ts.
Proof.
  intros Hin%maximum_in. apply Rlt_le_trans with (leads ts (maximum ts)).
  - unfold leads. destruct Rle_dec; lra.
  - apply sum_member; auto using leads_nonneg.
Qed.

Lemma share_behind ts t : t < maximum ts -> share ts t = 0.
Proof. intros H. unfold share, leads at 1. destruct Rle_dec; lra. Qed.

Definition top (a : atom) ts :=
  match a with SquaredHinge => maximum (0 :: ts) | NonPositive | Zero => 0 | _ => maximum ts end.

(* The sum of a term's slopes, unless it is a square. *)
Definition steepness (a : atom) ts :=
  match a with
  | LogSumExp | Maximum => 1
  | Exp => exp (maximum ts)
  | SquaredHinge => 2 * maximum (0 :: ts)
  | _ => 0
  end.

Definition slope (a : atom) ts t :=
  match a with LogSumExp => softmax ts t | Square => 2 * t | _ => share ts t * steepness a ts end.

Lemma hinge_nonneg ts : 0 <= maximum (0 :: ts).
Proof. apply maximum_ge. now left. Qed.

Lemma slope_nonneg a ts t : a <> Square -> ts <> [] -> 0 <= slope a ts t.
Proof.
  intros Ha Hts%some_lead%Rinv_0_lt_compat.
  assert (0 <= share ts t) by (apply Rmult_le_pos; [apply leads_nonneg | lra]).
  pose proof (exp_pos (maximum ts)). pose proof (hinge_nonneg ts).
  destruct a; [apply Rlt_le, exp_pos | ..]; try easy; apply Rmult_le_pos; cbn [steepness]; lra.
Qed.

Lemma slopes_total a ts : a <> Square -> ts <> [] -> sum (slope a ts) ts = steepness a ts.
Proof.
  intros Ha Hts. pose proof (some_lead ts Hts). pose proof (exps_positive ts Hts).
  destruct a; try easy; unfold slope, share; [| rewrite !sum_scale; field; lra ..].
  rewrite (sum_ext _ _ _ (fun t _ => softmax_ratio ts t Hts)), sum_scale. cbn [steepness].
  field. lra.
Qed.

Lemma below_top a ts t : atom_allows a ts -> In t ts -> t <= top a ts.
Proof.
  destruct a; cbn [top atom_allows]; auto using maximum_ge with datatypes;
    rewrite Forall_forall; intros H Ht%H; lra.
Qed.

Lemma slope_behind a ts t :
  a <> LogSumExp -> a <> Square -> ts <> [] -> t < top a ts -> slope a ts t = 0.
Proof.
  intros ? ? Hts. destruct a; try easy; cbn [top slope steepness]; try lra;
    [intros ->%share_behind; lra .. |].
  rewrite maximum_cons by easy. apply Rmax_case; [lra | intros ->%share_behind; lra].
Qed.

(** * Comparisons *)

Lemma exp_ratio rho a b : 0 < rho -> ln rho <= a - b -> rho * exp b <= exp a.
Proof.
  intros Hrho H. rewrite <- (exp_ln rho), <- exp_plus by easy.
  apply exp_monotone. lra.
Qed.

Lemma softmax_of_two t u : softmax [t; u] t = / (1 + exp (u - t)).
Proof.
  rewrite softmax_ratio by easy. unfold Rminus. rewrite exp_plus, exp_Ropp. cbn.
  pose proof (exp_pos t). pose proof (exp_pos u). field. lra.
Qed.

Lemma swap_two a t u v : slope a [t; u] v = slope a [u; t] v.
Proof.
  unfold slope, softmax, log_sum_exp, share, leads, steepness, sum. cbn [maximum map fold_right].
  rewrite (Rmax_comm u t). destruct a; try easy; repeat (ring || f_equal).
Qed.

Lemma softmax_by_margin t u t' u' :
  t' - u' <= t - u -> slope LogSumExp [t'; u'] t' <= slope LogSumExp [t; u] t.
Proof.
  intros H. cbn [slope]. rewrite !softmax_of_two. pose proof (exp_pos (u - t)).
  assert (1 * exp (u - t) <= exp (u' - t')) by (apply exp_ratio; rewrite ?ln_1; lra).
  apply Rinv_le_contravar; lra.
Qed.

Lemma maximum_by_margin t u t' u' :
  t' - u' < t - u -> slope Maximum [t'; u'] t' <= slope Maximum [t; u] t.
Proof.
  intros H. pose proof (Rmax_l t u). pose proof (Rmax_r t' u').
  pose proof (slopes_total Maximum [t; u] ltac:(easy) ltac:(easy)) as Hsum.
  pose proof (slopes_total Maximum [t'; u'] ltac:(easy) ltac:(easy)) as Hsum'.
  cbn [sum map fold_right steepness] in Hsum, Hsum'. destruct (Rlt_dec u t).
  - rewrite (slope_behind Maximum [t; u] u) in Hsum by (easy || cbn; lra).
    assert (0 <= slope Maximum [t'; u'] u') by now apply slope_nonneg. lra.
  - rewrite (slope_behind Maximum [t'; u'] t') by (easy || cbn; lra). now apply slope_nonneg.
Qed.
