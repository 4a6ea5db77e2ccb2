// Object types come from the models of @kubernetes/client-node. Importing a type loads nothing.
import type { V1ObjectMeta } from "@kubernetes/client-node";

/** A model as it is on the wire, where a time is text and no key has the `_` that a reserved word gets. */
export type Json<Model> = Model extends Date
  ? string
  : Model extends (infer Item)[]
    ? Json<Item>[]
    : Model extends object
      ? { [Key in keyof Model as Key extends `_${infer Word}` ? Word : Key]: Json<Model[Key]> }
      : Model;

/** The models leave out of their required fields those that the API server always fills in. */
export type With<Type, Key extends keyof Type> = Omit<Type, Key> & Required<Pick<Type, Key>>;

export type Metadata = With<Json<V1ObjectMeta>, "name">;

/** An object that has a name. */
export type Named<Model> = Omit<Json<Model>, "metadata"> & { metadata: Metadata };
