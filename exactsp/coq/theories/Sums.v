(* Finite sums and products. *)

From Coq Require Import Arith List Lra Psatz Reals.
Import ListNotations.
Local Open Scope R_scope.

Definition sum {A} (f : A -> R) (l : list A) : R := fold_right Rplus 0 (map f l).
Definition product {A} (f : A -> R) (l : list A) : R := fold_right Rmult 1 (map f l).

Section Sums.
  Context {A : Type}.
  Implicit Types (f g : A -> R) (l : list A).

  Lemma sum_cons f a l : sum f (a :: l) = f a + sum f l.
  Proof. reflexivity. Qed.

  Lemma sum_le f g l : (forall a, In a l -> f a <= g a) -> sum f l <= sum g l.
  Proof.
    induction l; intros H; [apply Rle_refl |].
    apply Rplus_le_compat; auto with datatypes.
  Qed.

  Lemma sum_ext f g l : (forall a, In a l -> f a = g a) -> sum f l = sum g l.
  Proof. intros H. unfold sum. now rewrite (map_ext_in _ _ _ H). Qed.

  Lemma sum_plus f g l : sum (fun a => f a + g a) l = sum f l + sum g l.
  Proof. induction l; [cbn | rewrite !sum_cons]; lra. Qed.

  Lemma sum_minus f g l : sum (fun a => f a - g a) l = sum f l - sum g l.
  Proof. induction l; [cbn | rewrite !sum_cons]; lra. Qed.

  Lemma sum_scale f c l : sum (fun a => f a * c) l = sum f l * c.
  Proof. induction l; [cbn | rewrite !sum_cons]; lra. Qed.

  Lemma sum_const c l : sum (fun _ => c) l = INR (length l) * c.
  Proof. induction l; [cbn | cbn [length]; rewrite sum_cons, S_INR]; lra. Qed.

  Lemma sum_nonneg f l : (forall a, In a l -> 0 <= f a) -> 0 <= sum f l.
  Proof. intros H. apply sum_le in H. rewrite sum_const in H. lra. Qed.

  Lemma sum_member f l a : (forall b, In b l -> 0 <= f b) -> In a l -> f a <= sum f l.
  Proof.
    intros H Ha. apply in_split in Ha as (l1 & l2 & ->).
    induction l1 as [| b l1 IH]; cbn [app] in *; rewrite sum_cons.
    - assert (0 <= sum f l2) by (apply sum_nonneg; auto with datatypes). lra.
    - assert (0 <= f b) by auto with datatypes.
      assert (f a <= sum f (l1 ++ a :: l2)) by (apply IH; intros; apply H; now right). lra.
  Qed.

  Lemma sum_two f l a b :
    (forall c, In c l -> 0 <= f c) -> In a l -> In b l -> a <> b -> f a + f b <= sum f l.
  Proof.
    induction l as [| c l IH]; intros H Ha Hb Hne; [easy |]. rewrite sum_cons.
    assert (Hl : forall c, In c l -> 0 <= f c) by auto with datatypes.
    destruct Ha as [-> | Ha], Hb as [Hb | Hb]; try congruence.
    - pose proof (sum_member f l b Hl Hb). lra.
    - subst. pose proof (sum_member f l a Hl Ha). lra.
    - pose proof (IH Hl Ha Hb Hne). assert (0 <= f c) by auto with datatypes. lra.
  Qed.

  Lemma exp_sum f l : exp (sum f l) = product (fun a => exp (f a)) l.
  Proof. induction l; [apply exp_0 |]. now rewrite sum_cons, exp_plus, IHl. Qed.

  Lemma product_close f g delta l :
    (forall a, In a l -> 0 <= f a <= 1 /\ 0 <= g a <= 1 /\ f a - delta <= g a <= f a + delta) ->
    0 <= product f l <= 1 /\
    - (INR (length l) * delta) <= product g l - product f l <= INR (length l) * delta.
  Proof.
    unfold product. induction l; intros H; [cbn; lra |]. cbn [map fold_right length]. rewrite S_INR.
    destruct (H a) as (? & ? & ?), IHl as [? B]; auto with datatypes.
    revert B. generalize (INR (length l) * delta) (Rmult_plus_distr_r (INR (length l)) 1 delta).
    intros. repeat split; nra.
  Qed.

  Lemma product_ext f g l : (forall a, In a l -> f a = g a) -> product f l = product g l.
  Proof. intros H. unfold product. now rewrite (map_ext_in _ _ _ H). Qed.

  Lemma product_scale f c l : product (fun a => f a * c) l = product f l * c ^ length l.
  Proof. unfold product. induction l; cbn; [| rewrite IHl]; ring. Qed.

  Lemma least_gap f g l : exists gap, 0 < gap /\ forall a, In a l -> f a < g a -> f a + gap <= g a.
  Proof.
    induction l as [| b l (gap & Hgap & H)]; [exists 1; split; [lra | easy] |].
    destruct (Rlt_dec (f b) (g b)); [| exists gap; split; [| intros a [<- |]; auto]; easy].
    exists (Rmin gap (g b - f b)). pose proof (Rmin_l gap (g b - f b)).
    pose proof (Rmin_r gap (g b - f b)). split; [apply Rmin_pos; lra |].
    intros a [<- | Ha] Hlt; [| specialize (H a Ha Hlt)]; lra.
  Qed.
End Sums.

(* The standard library names this differently from one version to the next. *)
Lemma length_range n : forall start, length (seq start n) = n.
Proof. induction n; intros; cbn; auto. Qed.

Lemma sum_swap {A B} (f : A -> B -> R) l m :
  sum (fun a => sum (f a) m) l = sum (fun b => sum (fun a => f a b) l) m.
Proof.
  induction l as [| a l IH].
  - change (0 = sum (fun _ => 0) m). rewrite sum_const. lra.
  - now rewrite sum_cons, IH, <- sum_plus.
Qed.

Lemma sum_select (f : nat -> R) v l :
  NoDup l -> In v l -> sum (fun x => if v =? x then f x else 0) l = f v.
Proof.
  induction 1 as [| x l Hx _ IH]; [easy |]. rewrite sum_cons. intros Hv.
  destruct (Nat.eqb_spec v x) as [-> | Hne].
  - rewrite (sum_ext _ (fun _ => 0)), sum_const; [lra |].
    intros a Ha. destruct (Nat.eqb_spec x a); congruence.
  - destruct Hv; [congruence |]. rewrite IH by easy. lra.
Qed.

Lemma sum_map {A B} (f : B -> R) (g : A -> B) l : sum f (map g l) = sum (fun a => f (g a)) l.
Proof. unfold sum. now rewrite map_map. Qed.
