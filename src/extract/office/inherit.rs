//! Styles that are based on other styles.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// A set of properties, each of which may be left to the style below.
pub trait Inherit: Copy + Default {
    fn over(self, base: Self) -> Self;
}

/// Declares a struct of optional properties that implements [`Inherit`].
macro_rules! properties {
    ($(#[$doc:meta])* $vis:vis struct $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        $vis struct $name { $($(#[$about])* pub $field: Option<$kind>,)* }

        impl $crate::extract::office::inherit::Inherit for $name {
            fn over(self, base: Self) -> Self {
                Self { $($field: self.$field.or(base.$field),)* }
            }
        }
    };
}
pub(crate) use properties;

/// Completes each style from its ancestors, however long the chain. A cycle ends where it closes.
pub fn resolve<K: Copy + Eq + Hash, T: Inherit>(styles: Vec<(K, Option<K>, T)>) -> FxHashMap<K, T> {
    let mut pending: FxHashMap<_, _> =
        styles.iter().map(|&(key, parent, own)| (key, (parent, own))).collect();
    let mut resolved = FxHashMap::default();
    for (key, ..) in styles {
        let mut chain = Vec::new();
        let mut next = Some(key);
        while let Some((key, (parent, own))) = next.and_then(|key| pending.remove_entry(&key)) {
            chain.push((key, own));
            next = parent;
        }
        let mut base = next.and_then(|key| resolved.get(&key).copied()).unwrap_or_default();
        for (key, own) in chain.into_iter().rev() {
            base = own.over(base);
            resolved.insert(key, base);
        }
    }
    resolved
}
