(* What holds for all small steps, and how one size of step serves a whole interval. *)

From Coq Require Import Classical Lra Psatz Reals.
Local Open Scope R_scope.

Definition for_small (holds : R -> Prop) := exists r, 0 < r /\ forall s, 0 < s <= r -> holds s.

Lemma below_both a b : 0 < a -> 0 < b -> exists r, 0 < r /\ r <= a /\ r <= b.
Proof. exists (Rmin a b). auto using Rmin_pos, Rmin_l, Rmin_r. Qed.

Lemma small_both P Q : for_small P -> for_small Q -> for_small (fun s => P s /\ Q s).
Proof.
  intros (a & Ha & HP) (b & Hb & HQ). destruct (below_both a b) as (r & ? & ?); auto.
  exists r. split; [easy |]. split; [apply HP | apply HQ]; lra.
Qed.

Lemma small_exists P : for_small P -> exists s, 0 < s /\ P s.
Proof. intros (r & Hr & H). exists r. split; [| apply H]; lra. Qed.

(* Within two steps s of c, the chords of f have its slope, but for a small part of s. *)
Definition nearly_linear (f : R -> R) c slope error s :=
  forall u v, c - 2 * s <= u <= c + 2 * s -> c - 2 * s <= v <= c + 2 * s ->
  f v - f u <= slope * (v - u) + error * s.

Lemma small_chords f c slope error :
  derivable_pt_lim f c slope -> 0 < error -> for_small (nearly_linear f c slope error).
Proof.
  intros D Herror. destruct (D (error / 4)) as ([r Hr] & H); [lra |]. cbn in H.
  exists (r / 4). split; [lra |]. intros s Hs.
  assert (Tangent : forall u, c - 2 * s <= u <= c + 2 * s ->
    - (error * s / 2) <= f u - f c - slope * (u - c) <= error * s / 2).
  { intros u Hu. destruct (Req_dec u c) as [-> | Hne]; [clear H; nra |].
    specialize (H (u - c) ltac:(lra) ltac:(apply Rabs_def1; lra)). apply Rabs_def2 in H.
    replace (c + (u - c)) with u in H by ring.
    replace (f u - f c - slope * (u - c)) with (((f u - f c) / (u - c) - slope) * (u - c))
      by (field; lra).
    revert H. generalize ((f u - f c) / (u - c) - slope). clear - Hu. intros. split; nra. }
  intros u v Hu%Tangent Hv%Tangent. lra.
Qed.

Lemma mixture_slope f g a b c f' g' : derivable_pt_lim f c f' -> derivable_pt_lim g c g' ->
  derivable_pt_lim (fun u => a * f u + b * g u) c (a * f' + b * g').
Proof. intros. now apply derivable_pt_lim_plus; apply derivable_pt_lim_scal. Qed.

(* Compactness, by the supremum of the points up to which one r serves. *)
Theorem uniformly (holds : R -> R -> Prop) lo hi :
  (forall c r smaller, 0 < smaller <= r -> holds c r -> holds c smaller) ->
  (forall c, lo <= c <= hi -> exists r, 0 < r /\ forall d, c - r <= d <= c + r -> holds d r) ->
  exists r, 0 < r /\ forall c, lo <= c <= hi -> holds c r.
Proof.
  intros Hsmaller Hlocal. destruct (Rle_dec lo hi); [| exists 1; split; intros; lra].
  set (served t := t <= hi /\ exists r, 0 < r /\ forall c, lo <= c <= t -> holds c r).
  assert (Hlo : served lo).
  { destruct (Hlocal lo) as (r0 & ? & H); [lra |]. split; [easy |].
    exists r0. split; [easy |]. intros. apply H. lra. }
  destruct (completeness served) as (top & Hupper & Hleast);
    [now exists hi; intros t [] | now exists lo |].
  assert (top <= hi) by now apply Hleast; intros t [].
  destruct (Hlocal top) as (a & Ha & Hnear); [auto |].
  assert (Hclose : exists t, served t /\ top - a <= t).
  { apply NNPP. intros Hnone. enough (top <= top - a) by lra.
    apply Hleast. intros t Ht. apply Rlt_le, Rnot_le_lt. eauto. }
  destruct Hclose as (t & (_ & b & Hb & Hbefore) & Ht), (below_both a b) as (r0 & ? & ? & ?); auto.
  assert (Hall : forall c, lo <= c <= top + a -> holds c r0).
  { intros c Hc. destruct (Rle_dec c t);
      [apply (Hsmaller c b), Hbefore | apply (Hsmaller c a), Hnear]; lra. }
  destruct (Rle_dec (top + a) hi).
  - enough (top + a <= top) by lra. apply Hupper. split; eauto.
  - exists r0. split; [easy |]. intros. apply Hall. lra.
Qed.
