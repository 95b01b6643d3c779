/// Gives a plain struct a chainable setter for each field named. A [`definition!`] has its own.
///
/// `name: Type` sets a field, and `name: Type => expression` converts the argument first.
macro_rules! setters {
    ($definition:ident { $($field:ident: $type:ty $(=> $value:expr)?),* $(,)? }) => {
        impl $definition {$(
            #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
            #[must_use]
            pub fn $field(mut self, $field: $type) -> Self {
                $(let $field = $value;)?
                self.$field = $field;
                self
            }
        )*}
    };
}
