(* Evidence for a lower bound on an expression over a box, and so for its sign. *)

From Coq Require Import Bool List Lra QArith Qreals Reals.
Require Import Expressions Intervals Identities Slopes Derivatives.
Local Open Scope R_scope.

Inductive evidence :=
| Plain
| Split (i : nat) (c : Q) (up_to beyond : evidence)
| As (other : expr) (steps : list (expr * step)) (next : evidence)
| Parts (first second : evidence)
| Centre (i : nat) (c : Q) (rate : expr) (steps : list (expr * step)) (at_centre : evidence).

Definition lower_half (B : box) i c :=
  update B i (negated (at_least (From (- c) false) (negated (B i)))).
Definition upper_half (B : box) i c := update B i (at_least (From c true) (B i)).

Lemma halves B v i c : within B v -> within (lower_half B i c) v \/ within (upper_half B i c) v.
Proof.
  intros H. destruct (H i). destruct (Rle_or_lt (v i) (Q2R c)); [left | right]; intros j;
    unfold lower_half, upper_half, update; destruct (Nat.eqb_spec j i) as [-> |]; trivial;
    split; trivial; apply stronger_above; trivial. cbn. rewrite Q2R_opp. lra.
Qed.

Fixpoint lower (B : box) e proof :=
  match proof, e with
  | Split i c p q, _ => weaker (lower (lower_half B i c) e p) (lower (upper_half B i c) e q)
  | As other steps p, _ => if equal B steps e other then lower B other p else Unbounded
  | Parts p q, Add a b => bound_sum (lower B a p) (lower B b q)
  | Centre i c rate steps p, _ =>
      let wider := update B i (hull (B i) (exactly c)) in
      if tame i wider e && equal wider steps (derive i wider e) rate then
        bound_sum (lower (update B i (exactly c)) e p)
          (least_product (enclose wider rate) (added (B i) (exactly (- c))))
      else Unbounded
  | _, _ => fst (enclose B e)
  end.

Lemma mean_slope i B v e I a b : within B v -> tame i B e = true ->
  (forall w, within B w -> holds I (value w (derive i B e))) -> holds (B i) a -> holds (B i) b ->
  exists m, holds I m /\ along i v e b - along i v e a = m * (b - a).
Proof.
  intros Hv Htame HI. assert (Hordered : forall a b, a < b -> holds (B i) a -> holds (B i) b ->
    exists m, holds I m /\ along i v e b - along i v e a = m * (b - a)).
  { clear a b. intros a b Hab Ha Hb.
    assert (Hin : forall c, a <= c <= b -> within B (update v i c))
      by eauto using within_moved, holds_between.
    apply mean_value; eauto using holds_between, continuous. intros c Hc.
    specialize (Hin c ltac:(lra)). pose proof (left_slope i _ _ _ Hin Hin e Htame) as H.
    unfold has_room in H. rewrite along_update, update_here in H.
    eexists. split; [apply H; now exists a | auto]. }
  intros Ha Hb. destruct (Rtotal_order a b) as [| [-> |]]; auto.
  - eexists. split; [apply (HI v Hv) | lra].
  - destruct (Hordered b a) as (m & Hm & E); trivial. exists m. split; [easy | lra].
Qed.

Theorem lower_above proof : forall B v e, within B v -> above (lower B e proof) (value v e).
Proof.
  induction proof as [| i c p Hp q Hq | other steps p Hp | p Hp q Hq | i c rate steps p Hp];
    intros B v e Hv; cbn [lower].
  - now apply enclose_holds.
  - apply weaker_above. destruct (halves B v i c); auto.
  - destruct equal eqn:E; [| easy]. rewrite (equal_value _ _ Hv _ _ _ E). auto.
  - destruct e; try now apply enclose_holds. apply sum_above; auto.
  - set (wider := update B i _). destruct (_ && _) eqn:E; [| easy].
    apply andb_prop in E as [Htame E].
    pose proof (exactly_holds c) as Hc.
    assert (Hwider : within wider v).
    { intros j. unfold wider, update. destruct (Nat.eqb_spec j i) as [-> |];
        auto using hull_holds. }
    destruct (mean_slope i wider v e (enclose wider rate) (Q2R c) (v i)) as (m & Hm & Hmean);
      trivial.
    + intros w Hw. rewrite (equal_value _ _ Hw _ _ _ E). now apply enclose_holds.
    + unfold wider. rewrite update_here. auto using hull_holds.
    + rewrite along_here in Hmean.
      replace (value v e) with (along i v e (Q2R c) + m * (v i + Q2R (- c)))
        by (rewrite Q2R_opp; lra).
      apply sum_above; [now apply Hp, within_update |].
      auto using least_product_above, added_holds, exactly_holds.
Qed.

Definition sign (strict : bool) x := if strict then 0 < x else 0 <= x.
Definition signed strict e B proof := implies (lower B e proof) (From 0 strict).

Theorem signed_sign strict e B proof v :
  within B v -> signed strict e B proof = true -> sign strict (value v e).
Proof.
  intros Hv H%(implied _ _ _ (lower_above proof B v e Hv)). destruct strict; cbn in *; lra.
Qed.

(* A check on each leaf of the first splits. *)
Fixpoint everywhere (check : box -> evidence -> bool) B proof :=
  match proof with
  | Split i c p q => everywhere check (lower_half B i c) p && everywhere check (upper_half B i c) q
  | _ => check B proof
  end.

Lemma everywhere_leaf check v proof : forall B, within B v -> everywhere check B proof = true ->
  exists piece leaf, within piece v /\ check piece leaf = true.
Proof.
  induction proof; intros B Hv H; eauto. apply andb_prop in H as []. edestruct halves; eauto.
Qed.

(** * For exported files *)

Definition no_box : box := fun _ => whole_line.
Definition origin (_ : nat) := 0.

Lemma within_no_box : within no_box origin.
Proof. easy. Qed.

Lemma size_at_least m k : (m <= k)%nat -> IZR (Z.of_nat m) <= INR k.
Proof. rewrite <- INR_IZR_INZ. apply le_INR. Qed.

Ltac in_interval := split; cbn [fst snd above]; unfold Q2R; cbn [Qnum Qden]; solve [trivial | lra].
Ltac in_box := repeat apply within_update; [exact within_no_box | in_interval ..].
Ltac computed := vm_cast_no_check (eq_refl true).
