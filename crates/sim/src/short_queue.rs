//! A queue that nearly always holds one item or none, and so keeps its first inline, where it costs no cache miss.

use std::collections::VecDeque;

#[derive(Clone)]
pub(crate) struct ShortQueue<T> {
    first: Option<T>,
    rest: VecDeque<T>,
}

impl<T> Default for ShortQueue<T> {
    fn default() -> Self {
        Self { first: None, rest: VecDeque::new() }
    }
}

impl<T> ShortQueue<T> {
    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    pub fn front(&self) -> Option<&T> {
        self.first.as_ref()
    }

    pub fn front_mut(&mut self) -> Option<&mut T> {
        self.first.as_mut()
    }

    pub fn back(&self) -> Option<&T> {
        self.rest.back().or(self.first.as_ref())
    }

    pub fn back_mut(&mut self) -> Option<&mut T> {
        self.rest.back_mut().or(self.first.as_mut())
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.first.iter().chain(&self.rest)
    }

    #[inline]
    pub fn push_back(&mut self, item: T) {
        match self.first {
            None => self.first = Some(item),
            Some(_) => self.rest.push_back(item),
        }
    }

    pub fn push_front(&mut self, item: T) {
        self.insert(0, item);
    }

    #[inline]
    pub fn pop_front(&mut self) -> Option<T> {
        if self.rest.is_empty() { self.first.take() } else { std::mem::replace(&mut self.first, self.rest.pop_front()) }
    }

    pub fn insert(&mut self, place: usize, item: T) {
        match place {
            0 => {
                if let Some(second) = self.first.replace(item) {
                    self.rest.push_front(second);
                }
            }
            _ => self.rest.insert(place - 1, item),
        }
    }

    #[inline]
    pub fn remove(&mut self, place: usize) -> Option<T> {
        if place == 0 { self.pop_front() } else { self.rest.remove(place - 1) }
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.rest.retain(&keep);
        if self.first.as_ref().is_some_and(|first| !keep(first)) {
            self.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn behaves_like_a_deque() {
        let mut random = Random::new(1, "queue", "");
        let mut short = ShortQueue::default();
        let mut plain = VecDeque::new();
        for item in 0..3000 {
            let place = random.below(plain.len() as u64 + 1) as usize;
            match random.below(6) {
                0 => {
                    short.push_back(item);
                    plain.push_back(item);
                }
                1 | 2 => {
                    short.insert(place, item);
                    plain.insert(place, item);
                }
                3 => assert_eq!(short.pop_front(), plain.pop_front()),
                4 => assert_eq!(short.remove(place), plain.remove(place)),
                _ => {
                    short.retain(|kept| kept % 5 != item % 5);
                    plain.retain(|kept| kept % 5 != item % 5);
                }
            }
            assert!(short.iter().eq(&plain));
            assert_eq!(
                (short.front(), short.back(), short.is_empty()),
                (plain.front(), plain.back(), plain.is_empty())
            );
        }
    }
}
